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
    EXPECT_LT(kernel.counters.at(counter::kTensorPercent), 0.1);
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

TEST_F(Qualify, TheTensorCoresGiveACheckedLimitInEachFormatThatTheyHave) {
  const Measured result = measure("bench", "--processes 1 --filter '^limit_(tensor|fp32)' --soak 2s --devices 0");
  EXPECT_EQ(result.outcome.status, 0) << result.outcome.err;
  for (const std::string& warning : result.row("limit_tensor/format:fp16").warnings) {
    if (warning.find("cuBLASLt was not found") != std::string::npos) GTEST_SKIP() << warning;
  }
  const double capability = std::stod(result.run.devices.at(0).compute_capability);
  const Roof& roof = result.summary.qualification.roofline.roofs.at(0);
  for (const auto& [format, least] :
       std::map<std::string, double>{{"tf32", 8}, {"fp16", 7}, {"bf16", 8}, {"fp8", 8.9}, {"int8", 7.5}, {"fp4", 10}}) {
    const BenchmarkSummary& row = result.row("limit_tensor/format:" + format);
    SCOPED_TRACE(row.name + " " + row.error + testing::PrintToString(row.warnings));
    EXPECT_EQ(row.skipped, capability < least);
    EXPECT_EQ(row.verified == true, !row.skipped);
    if (row.verified != true) continue;
    const double rate = roof.ceilings.tensor_flops_per_second.at(format);
    EXPECT_GT(rate, roof.ceilings.fp32_flops_per_second.value_or(0) / 2);
    if (!roof.theoretical.tensor_flops_per_second.contains(format)) continue;
    EXPECT_NEAR(rate / roof.theoretical.tensor_flops_per_second.at(format), 0.65, 0.35);
  }
  const Soak& soak = result.summary.qualification.soaks.at(0);
  EXPECT_GT(soak.tensor_rounds, 0);
  EXPECT_EQ(soak.wrong_tensor_rounds, 0);
  EXPECT_NEAR(soak.tensor_flops_per_second.value_or(0) / roof.ceilings.tensor_flops_per_second.at("fp16"), 0.85, 0.35);
}

TEST_F(Qualify, WithoutCublasLtTheTensorRowsAreSkippedAndNothingFails) {
  const Measured result =
      measure("bench", "--processes 1 --filter '^limit_tensor' --soak 1s --devices 0", "GPUWORK_CUBLASLT=/no/such.so ");
  EXPECT_EQ(result.outcome.status, 0) << result.outcome.err;
  EXPECT_TRUE(result.summary.qualification.limits.empty());
  EXPECT_TRUE(result.row("limit_tensor/format:fp16").skipped);
  for (const char* name : {"limit_tensor/format:fp16", "soak"})
    EXPECT_NE(testing::PrintToString(result.row(name).warnings).find("/no/such.so"), std::string::npos) << name;
  EXPECT_EQ(result.row("soak").verified, true);
}

TEST_F(Qualify, ASoakIsCheckedAndWatched) {
  const Measured result = measure("bench", "--processes 1 --devices 0 --filter '^limit_launch' --soak 1s");
  EXPECT_EQ(result.row("soak").verified, true) << result.outcome.err;
  EXPECT_GT(result.summary.qualification.soaks.at(0).rounds, 0);
  EXPECT_GT(result.summary.qualification.conditions.at(0).readings, 5);
}

}  // namespace
}  // namespace gpuwork::test
