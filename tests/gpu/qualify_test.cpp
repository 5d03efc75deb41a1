#include "reports/model/counter_names.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace gpuwork::test {
namespace {

using Qualify = GpuTest;

TEST_F(Qualify, CountersSeeTheBytesAndOperationsOfTheCode) {
  const Measured result =
      measure("bench", "--processes 1 --counters --filter '^(limit_fp32|vec_add/variant:plain/n:67108864)'");
  EXPECT_EQ(result.outcome.status, 0) << result.outcome.err;
  if (result.outcome.err.find("PRIVILEGES") != std::string::npos) GTEST_SKIP() << result.outcome.err;
  ASSERT_EQ(result.run.counters.size(), 2) << result.outcome.err;
  EXPECT_EQ(2 * result.run.counters[0].values.at(counter::kFp32.fused), result.run.benchmarks[0].flops);
  EXPECT_NEAR(result.run.counters[1].values.at(counter::kBytes) / (12 << 26), 1, 0.08);
}

TEST_F(Qualify, CountersHoldEachLimitAgainstItsOwnUnit) {
  const Measured result = measure("bench", "--processes 1 --counters --filter '^limit_(memory|l2|fp32|fp64)'");
  EXPECT_EQ(result.outcome.status, 0) << result.outcome.err;
  if (result.outcome.err.find("PRIVILEGES") != std::string::npos) GTEST_SKIP() << result.outcome.err;
  EXPECT_EQ(result.outcome.err.find("does not count"), std::string::npos) << result.outcome.err;
  const std::map<std::string, GpuUnit> units{{"limit_memory", GpuUnit::memory},
                                             {"limit_l2", GpuUnit::l2},
                                             {"limit_fp32", GpuUnit::fp32},
                                             {"limit_fp64", GpuUnit::fp64}};
  ASSERT_EQ(result.summary.qualification.roofline.kernels.size(), units.size());
  for (const KernelRoofline& kernel : result.summary.qualification.roofline.kernels) {
    SCOPED_TRACE(kernel.benchmark);
    EXPECT_EQ(kernel.unit, units.at(kernel.benchmark.substr(0, kernel.benchmark.find('/'))));
    EXPECT_GT(kernel.share_of_limit, 0.6);
    EXPECT_EQ(kernel.counters.at(counter::kTensorPercent), 0);
    const auto counted = std::ranges::find(result.run.counters, kernel.benchmark, &KernelCounters::benchmark);
    ASSERT_NE(counted, result.run.counters.end());
    const LaunchShape shape = counted->shape.value_or(LaunchShape{});
    const LaunchShape timed = kernel.shape.value_or(LaunchShape{});
    EXPECT_EQ(std::tie(shape.grid, shape.block, shape.shared_bytes),
              std::tie(timed.grid, timed.block, timed.shared_bytes));
    EXPECT_GT(shape.registers, 0);
  }
}

TEST_F(Qualify, TwoShardsOnOneGpuGiveEveryLimit) {
  const Measured result = measure("bench", "--processes 1 --devices 0,0 --filter '^limit_'");
  EXPECT_EQ(result.outcome.status, 0) << result.outcome.err;
  const std::vector<Limit>& limits = result.summary.qualification.limits;
  for (const char* key :
       {"memory_bandwidth", "l2_bandwidth", "fp32", "fp64", "launch_latency", "graph_latency", "graph_node", "upload",
        "download", "both_ways", "shared_upload", "peer_latency", "peer_bandwidth"}) {
    EXPECT_GT(std::ranges::count(limits, key, &Limit::key), 0) << key;
  }
}

TEST_F(Qualify, ASoakIsCheckedAndWatched) {
  const Measured result = measure("bench", "--processes 1 --devices 0 --filter '^limit_launch' --soak 1s");
  EXPECT_EQ(result.row("soak").verified, true) << result.outcome.err;
  EXPECT_GT(result.summary.qualification.soaks.at(0).rounds, 0);
  EXPECT_GT(result.summary.qualification.conditions.at(0).readings, 5);
}

}  // namespace
}  // namespace gpuwork::test
