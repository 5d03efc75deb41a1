#include "tests/gpu/gpu_test.hpp"

namespace gpuwork::test {
namespace {

using Bench = GpuTest;

std::string troubled() { return shell_word(built_file("tests/troubled_benchmarks")); }

TEST_F(Bench, CountsAndBytesAreThoseOfTheCode) {
  const Measured result = measure("bench", "--processes 1 --set n=1001 --set cycles=1000 --set bytes=4099");
  EXPECT_EQ(result.outcome.status, 0) << result.outcome.err;
  for (const BenchmarkSummary& row : result.summary.benchmarks)
    EXPECT_TRUE(row.verified == true || row.skipped) << row.name << row.error;
  EXPECT_GT(result.kernels(), 0);
  EXPECT_EQ(result.unlinked(), 0);
  const MetricSummaries& staged = result.row("transfer/direction:upload/memory:pageable").metrics;
  EXPECT_GT(staged.at(metric::kTransferCost).median, staged.at(metric::kUpload).median);
  const auto expect = [&](const char* name, std::int64_t kernels, std::int64_t up, std::int64_t down) {
    const BenchmarkSummary& row = result.row(name);
    EXPECT_EQ(std::tuple(row.kernel_count, row.upload_bytes, row.download_bytes), std::tuple(kernels, up, down))
        << name;
  };
  expect("vec_add_sub/variant:plain", 2, 8008, 8008);
  expect("busy_wait", 1, 8008, 4004);
  expect("multiply/variant:plain", 1, 8008, 4004);
  expect("multi_device_add/variant:plain", 1, 16016, 8008);
  expect("init_host/variant:plain", 2, 4004, 4004);
  expect("init_device/variant:plain", 3, 0, 4004);
  expect("vec_add/variant:tuned", 1, 0, 0);
  expect("transfer/direction:upload/memory:registered", 0, 4099, 0);
}

TEST_F(Bench, TwoShardsShareOneGpu) {
  const Measured result = measure("bench", "--processes 1 --devices 0,0 --filter multi_device_add --set n=1,1001");
  EXPECT_EQ(result.outcome.status, 0) << result.outcome.err;
  const BenchmarkSummary& row = result.row("multi_device_add/variant:plain/n:1001");
  EXPECT_EQ(row.kernel_count, 2);
  EXPECT_EQ(row.upload_bytes, 16016);
  EXPECT_FALSE(row.warnings.empty());
}

TEST_F(Bench, AFailingRowCostsNoOther) {
  const Measured result = measure("bench", "--processes 2 --timeout 2s -- " + troubled());
  EXPECT_EQ(result.outcome.status, 1);
  for (const char* name : {"first", "last"}) {
    EXPECT_EQ(result.row(name).verified, true) << name;
    EXPECT_EQ(result.row(name).kernel_count, 1) << name;
    EXPECT_EQ(result.row(name).metrics.at(metric::kKernel).processes, 2) << name;
  }
  EXPECT_EQ(result.row("first").counters.at("own"), 7);
  EXPECT_EQ(result.row("wrong").verified, false);
  for (const auto& [name, cause] : {std::pair{"bad_launch", "kernel launch"},
                                    {"bad_address", "illegal memory access"},
                                    {"skips", "not today"},
                                    {"aborts", "signal 6"},
                                    {"hangs", "--timeout"}}) {
    EXPECT_NE(result.row(name).error.find(cause), std::string::npos) << name << ": " << result.row(name).error;
  }
}

TEST_F(Bench, TheWholeApiKeepsItsMeaning) {
  const Measured result = measure("bench", "--processes 1 --filter . -- " + shell_word(built_file("tests/whole_api")));
  EXPECT_EQ(result.outcome.status, 0) << result.outcome.err;
  EXPECT_EQ(result.summary.benchmarks.size(), 12);
  const BenchmarkSummary& row = result.row("everything");
  EXPECT_EQ(row.verified, true) << row.error;
  EXPECT_EQ(std::tuple(row.kernel_count, row.download_bytes), std::tuple(1, 4000));
  EXPECT_EQ(std::tuple(row.cache, row.tracing), std::tuple("cold", "serial"));
  EXPECT_EQ(row.metrics.at(metric::kKernel).iterations, 4);
  EXPECT_EQ(row.phases.size(), 3);
  EXPECT_EQ(result.row("pair/a:4/b:5").counters.at("product"), 20);
}

TEST_F(Bench, CtrlCKeepsTheFinishedRows) {
  const Measured result =
      measure("bench", "--filter 'first|hangs' -- " + troubled(), "timeout --preserve-status -s INT 4 ");
  EXPECT_EQ(result.outcome.status, 130);
  EXPECT_EQ(result.row("first").verified, true);
  EXPECT_FALSE(result.summary.complete);
}

TEST_F(Bench, RefusesWhatThisMachineLacks) {
  for (const auto& [arguments, cause] : {std::pair{" --set n=64Gi", "memory"}, {" --devices 63", "no device 63"}}) {
    const Outcome outcome = run_shell(gpuwork() + " bench" + arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_NE(outcome.err.find(cause), std::string::npos) << outcome.err;
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
  }
}

TEST_F(Bench, AProgramIsAnOrdinaryGoogleBenchmarkBinary) {
  const Outcome outcome =
      run_shell(troubled() + " --benchmark_filter=first --benchmark_repetitions=2 --benchmark_format=json");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const char* text : {"\"first/n:7/iterations:1/manual_time_mean\"", "\"kernel_ns\"", "\"phase_only_ns\""}) {
    EXPECT_NE(outcome.out.find(text), std::string::npos) << text;
  }
}

TEST_F(Bench, CheckOnlyNeedsNoCuptiAndPrintsNoTime) {
  const Outcome outcome =
      run_shell("GPUWORK_CUPTI=none " + troubled() + " --gpuwork_check_only --gpuwork_filter='first|wrong|skips'");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "first/n:7: no error\nwrong: the result is wrong\nskips: not today\n");
}

TEST_F(Bench, AProgramUnderRecordSharesTheCapture) {
  const Measured result = measure("record", "-- " + troubled() + " --benchmark_filter=first");
  EXPECT_EQ(result.outcome.status, 0) << result.outcome.err;
  EXPECT_TRUE(result.summary.complete);
  EXPECT_EQ(result.run.processes.size(), 1);
  EXPECT_EQ(result.row("first").kernel_count, 1);
  EXPECT_GT(result.kernels(), 3 * result.row("first").metrics.at(metric::kKernel).iterations);
}

}  // namespace
}  // namespace gpuwork::test
