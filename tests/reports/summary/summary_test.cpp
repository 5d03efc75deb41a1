#include "reports/summary/summary.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "reports/model/normalize.hpp"
#include "tests/support/made_runs.hpp"

namespace gpuwork {
namespace {

using test::add_launched;
using test::add_named_range;

Work pinned_upload() { return copy_work(CopyKind::HtoD, MemoryKind::pinned, MemoryKind::device); }

Summary summary_of(Run run) {
  normalize(run.timeline);
  return summarize(run);
}

BenchmarkSummary row_of(const Benchmark& benchmark) { return summarize_benchmark(test::blank_recording(), benchmark); }

TEST(DeviceSummary, SplitsTheSpan) {
  auto run = test::blank_recording();
  run.devices.push_back({.name = "unused"});
  add_launched(run, pinned_upload(), 0, 100, 50);
  add_launched(run, {.name = "a"}, 1, 130, 70);
  add_launched(run, {.name = "a"}, 2, 140, 10);
  add_launched(run, memset_work(MemoryKind::device), 3, 300, 5);
  add_launched(run, {.kind = WorkKind::graph, .name = "graph"}, 4, 400, 100);
  const Summary summary = summary_of(run);
  ASSERT_EQ(summary.devices.size(), 1);
  const DeviceSummary& device = summary.devices[0];
  EXPECT_EQ(std::tuple(device.kernel_count, device.kernel_ns, device.memset_count, device.graph_count),
            std::tuple(2, 80, 1, 1));
  EXPECT_EQ(std::tuple(device.busy_ns, device.span_ns), std::tuple(205, 400));
  const auto [compute, transfer, overlap, idle] = device.split_ns;
  EXPECT_EQ(std::tuple(compute, transfer, overlap, idle), std::tuple(150, 35, 20, 195));
  ASSERT_EQ(device.copies.size(), 1);
  EXPECT_EQ(device.copies.at("HtoD").bytes, 1000);
  ASSERT_EQ(summary.kernels.size(), 1);
  const KernelSummary& kernel = summary.kernels[0];
  EXPECT_EQ(std::tuple(kernel.count, kernel.min_ns, kernel.median_ns, kernel.max_ns), std::tuple(2, 10, 40, 70));
}

TEST(DeviceSummary, TimeBetweenWindowsIsNotIdle) {
  auto run = test::blank_recording();
  run.timeline.windows = {{0, 0, 100}, {0, 1000, 1100}};
  for (const Ns start : {10, 50, 1010}) add_launched(run, {.name = "a"}, start, start, 20);
  EXPECT_EQ(summary_of(run).devices.at(0).span_ns, 80);
  EXPECT_EQ(summary_of(run).explanation.critical_path.value_or(CriticalPath()).length_ns, 80);
  // One is launched while the second window opens, and one was queued in the first.
  add_launched(run, {.name = "a"}, 980, 985, 5);
  add_launched(run, {.name = "a"}, 90, 600, 10);
  EXPECT_EQ(summary_of(run).devices.at(0).span_ns, 600 + 45);
}

TEST(DeviceSummary, CountsBatchesAndLeavesUnknownSizesOut) {
  auto run = test::run_with_everything();
  run.timeline.operations.bytes[1] = kNone;
  const Summary summary = summarize(run);
  EXPECT_EQ(summary.devices.at(0).copies.at("PtoP").count, 3);
  EXPECT_EQ(summary.devices.at(0).copies.at("PtoP").bytes, std::nullopt);
  EXPECT_EQ(summary.kernels.at(0).counters.at("dram__bytes_read.sum"), 512.25);
}

TEST(RangeSummary, OwnsByLaunchAndCountsRecursionOnce) {
  auto run = test::blank_recording();
  add_named_range(run, "f", 0, 100);
  add_named_range(run, "f", 10, 50);
  add_named_range(run, "mark", 20, 20, RangeScope::instant);
  for (const Ns launch : {0, 20, 99, 100}) add_launched(run, {.name = "a"}, launch, 1000 + launch, 1);
  const auto ranges = summary_of(run).ranges;
  ASSERT_EQ(ranges.size(), 2);
  EXPECT_EQ(std::tuple(ranges[0].count, ranges[0].host_ns, ranges[0].kernel_count), std::tuple(2, 100, 3));
  EXPECT_EQ(std::tuple(ranges[1].count, ranges[1].kernel_count), std::tuple(1, 0));
}

TEST(RangeSummary, AgreesWithTheDefinitionOnTangledRanges) {
  std::mt19937 random(1);
  const auto below = [&](unsigned bound) { return static_cast<Index>(random() % bound); };
  for (int round = 0; round < 50; ++round) {
    auto run = test::blank_recording();
    run.processes.push_back({.pid = 11});
    run.timeline.threads = {{.process = 0}, {.process = 0}, {.process = 1}};
    for (int i = 0; i < 12; ++i) {
      const Ns start = below(100);
      add_named_range(run, std::to_string(below(3)), start, start + below(40), static_cast<RangeScope>(below(2)),
                      below(3));
    }
    for (int i = 0; i < 40; ++i) add_launched(run, {.name = "a"}, below(140), below(1000), 1, below(3));
    const Timeline& timeline = run.timeline;
    const auto is_owned = [&](const std::string& name, std::size_t call) {
      const Ranges& ranges = timeline.ranges;
      const Index thread = timeline.calls.thread[call];
      const Ns time = timeline.calls.start_ns[call];
      for (std::size_t i = 0; i < ranges.size(); ++i) {
        const bool whose = ranges.scope[i] == RangeScope::thread ? ranges.thread[i] == thread
                                                                 : (ranges.thread[i] == 2) == (thread == 2);
        if (whose && timeline.names[ranges.name[i]] == name && ranges.start_ns[i] <= time && time < ranges.end_ns(i))
          return true;
      }
      return false;
    };
    for (const RangeSummary& range : summary_of(run).ranges) {
      std::int64_t expected = 0;
      for (std::size_t call = 0; call < timeline.calls.size(); ++call) expected += is_owned(range.name, call) ? 1 : 0;
      ASSERT_EQ(range.kernel_count, expected) << round;
    }
  }
}

TEST(HostSummary, MemoryPeaksEndWithTheirProcess) {
  auto run = test::blank_recording();
  run.processes.resize(3);
  Allocations& allocations = run.timeline.allocations;
  allocations.add({.time_ns = 1, .bytes = 100, .process = 0, .device = 0});
  allocations.add({.time_ns = 2, .bytes = 50, .process = 1, .device = 0});
  allocations.add({.time_ns = 3, .bytes = 9, .memory = MemoryKind::pinned, .process = 0, .device = 0});
  allocations.add({.time_ns = 4, .bytes = 120, .process = 2, .device = 0});
  allocations.add({.time_ns = 5, .bytes = 120, .released = true, .process = 2, .device = 0});
  allocations.add({.time_ns = 6, .bytes = 130, .process = 2, .device = 0});
  const auto peaks = summary_of(run).memory;
  ASSERT_EQ(peaks.size(), 2);
  EXPECT_EQ(std::tuple(peaks[0].memory, peaks[0].device, peaks[0].peak_bytes),
            std::tuple(MemoryKind::pinned, kNone, 9));
  EXPECT_EQ(std::tuple(peaks[1].peak_bytes, peaks[1].allocations), std::tuple(150, 4));
}

TEST(HostSummary, NamesFailuresOverheadsThreadsAndVersions) {
  auto run = test::run_with_everything();
  run.timeline.calls.add({.start_ns = 900, .name = 0, .thread = 0, .result = 600});
  const Summary summary = summarize(run);
  ASSERT_EQ(summary.failed_calls.size(), 1);
  EXPECT_EQ(summary.failed_calls[0].name, "cudaMemcpyAsync");
  EXPECT_EQ(summary.overheads.at(0).total_ns, 2);
  EXPECT_EQ(summary.threads.at(0).cpu_ns, 900);
  EXPECT_EQ(summary.threads.at(0).call_count, 3);
  EXPECT_EQ(summary.versions.at("cublas"), std::vector<std::string>{"13.0"});
  EXPECT_FALSE(summary.complete);
}

TEST(BenchmarkSummary, TakesTheMedianOfProcessMedians) {
  Benchmark benchmark = test::kernel_benchmark("add", 1, {1100, 1000.4, 900});
  benchmark.bytes = 3e6;
  const BenchmarkSummary row = row_of(benchmark);
  const MetricSummary& kernel = row.metrics.at(metric::kKernel);
  EXPECT_EQ(std::tuple(kernel.median, kernel.min, kernel.max, kernel.iterations), std::tuple(1000, 900, 1100, 9));
  EXPECT_NEAR(kernel.spread.value_or(0), 0.1, 1e-3);
  EXPECT_EQ(std::tuple(row.kernel_count, row.upload_bytes, row.transfer_share), std::tuple(1, 0, 0));
  EXPECT_EQ(row.bandwidth.value_or(Bandwidth{}).share_of_limit, 0.75);
  EXPECT_EQ(row.device_uuids, std::vector<std::string>{"GPU-a"});
  EXPECT_TRUE(row.warnings.empty());
}

TEST(BenchmarkSummary, RatesCopiesAgainstTheirOwnLimits) {
  const auto rate = [](const Work& work, const Metrics& metrics) {
    Benchmark benchmark{.devices = {0}};
    benchmark.repetitions.push_back({.metrics = metrics, .work = {{work, 1, 1'000'000, make_series({1})}}});
    return row_of(benchmark).bandwidth.value_or(Bandwidth{});
  };
  const Bandwidth staged = rate(
      pinned_upload(), {{metric::kUpload, make_series({20'000})}, {metric::kTransferCost, make_series({100'000})}});
  EXPECT_EQ(staged.bytes_per_second, 10e9);
  EXPECT_NEAR(staged.limit_bytes_per_second.value_or(0), 63.0e9, 0.1e9);
  const Bandwidth within = rate(copy_work(CopyKind::DtoD, MemoryKind::device, MemoryKind::device),
                                {{metric::kDeviceCopy, make_series({1000})}});
  EXPECT_EQ(within.share_of_limit, 0.5);
  EXPECT_EQ(within.bytes, 2e6);
  EXPECT_EQ(rate(memset_work(MemoryKind::device), {{metric::kMemset, make_series({1000})}}).bytes, 1e6);
}

TEST(BenchmarkSummary, WarnsWhenTracingLengthensTheWork) {
  const auto warnings = [](const char* key, double untraced, const char* cache = "warm") {
    Benchmark benchmark = test::kernel_benchmark("add", 1, {246'000});
    benchmark.cache = cache;
    benchmark.repetitions[0].metrics[key] = make_series({untraced});
    return row_of(benchmark).warnings;
  };
  EXPECT_EQ(warnings(metric::kUntracedBatch, 234'000),
            std::vector<std::string>{"Tracing lengthens the GPU's work: 246 us traced, 234 us untraced."});
  EXPECT_TRUE(warnings(metric::kUntracedBatch, 241'000).empty());
  EXPECT_TRUE(warnings(metric::kUntracedBatch, 234'000, "cold").empty());
  EXPECT_EQ(warnings(metric::kUntracedWall, 234'000, "cold").size(), 1);
}

TEST(BenchmarkSummary, WarnsOfThrottlingSharedGpusAndTracedWallTime) {
  Benchmark benchmark = test::kernel_benchmark("add", 1, {100});
  benchmark.devices = {0, 0};
  benchmark.repetitions[0].throttle_reasons = {"power cap"};
  benchmark.repetitions[0].metrics[metric::kWall] = make_series({200'000});
  benchmark.repetitions[0].metrics[metric::kUntracedWall] = make_series({100'000});
  EXPECT_EQ(row_of(benchmark).warnings,
            (std::vector<std::string>{"The GPU was throttled: power cap.",
                                      "2 shards ran on the same GPU (0), so this does not show scaling across GPUs.",
                                      "The wall time is 200 us traced, but 100 us untraced."}));
}

TEST(BenchmarkSummary, AFailedRowHasNoFigures) {
  const BenchmarkSummary row = row_of({.name = "big", .error = "out of memory"});
  EXPECT_TRUE(row.failed());
  EXPECT_TRUE(row.metrics.empty());
  EXPECT_EQ(row.kernel_count, std::nullopt);
}

}  // namespace
}  // namespace gpuwork
