#include <gtest/gtest.h>

#include <algorithm>

#include "reports/model/counter_names.hpp"
#include "reports/model/health.hpp"
#include "reports/present/qualification_tables.hpp"
#include "reports/qualify/hardware_comparison.hpp"
#include "reports/render/output_format.hpp"
#include "tests/reports/qualify/built_runs.hpp"

namespace gpuwork::test {
namespace {

Qualification qualified(const Run& run) { return summarize(run).qualification; }

std::vector<std::string> shortfall_texts(const Run& run) {
  std::vector<std::string> texts;
  for (const Shortfall& shortfall : qualified(run).shortfalls) texts.push_back(shortfall.text);
  return texts;
}

constexpr double kAddBytes = 12.0 * (64 << 20);

KernelRoofline counted_kernel(const std::map<std::string, double>& counters, const LaunchShape& shape) {
  Run run = limits_run();
  add_kernel_row(run, "row", {}, counters.at(counter::kTime), shape);
  run.counters.push_back({"Kernel()", "row", 3, counters});
  return qualified(run).roofline.kernels.back();
}

TEST(Limits, TheoreticalValuesAreThoseOfTheDataSheet) {
  const Ceilings ceilings = theoretical_ceilings(h100());
  EXPECT_NEAR(ceilings.fp32_flops_per_second.value_or(0), 66.9e12, 0.05e12);
  EXPECT_NEAR(ceilings.fp64_flops_per_second.value_or(0), 33.5e12, 0.05e12);
  EXPECT_NEAR(ceilings.link_bytes_per_second.value_or(0), 63.0e9, 0.05e9);
  EXPECT_TRUE(shortfall_texts(limits_run()).empty());
}

TEST(Limits, AnUnknownGpuGetsMeasurementsAndNoInventedLimit) {
  gpuwork::Run run = limits_run();
  run.devices[0].compute_capability = "14.0";
  run.devices[0].attributes[attribute::kPcieMaxGeneration] = 9;
  const std::vector<Limit> limits = qualified(run).limits;
  ASSERT_EQ(limits.size(), 3);
  EXPECT_DOUBLE_EQ(limits[1].measured, 65e12);
  EXPECT_FALSE(limits[1].theoretical || limits[2].theoretical);
}

TEST(Limits, ANarrowedLinkFallsShortOfTheFullOne) {
  gpuwork::Run run = limits_run(3100, 26);
  run.devices[0].attributes[attribute::kPcieWidth] = 8;
  EXPECT_EQ(shortfall_texts(run),
            (std::vector<std::string>{"the PCIe link has 8 of its 16 lanes",
                                      "upload is 26.0 GB/s, only 41% of the theoretical 63.0 GB/s"}));
  const std::string shown = render(result_of(run, summarize(run)));
  EXPECT_NE(shown.find("GPU 0 (0000:3b:00.0 on node7): the PCIe link has 8"), std::string::npos) << shown;
}

TEST(Limits, ALinkFasterThanPcieIsNotHeldAgainstIt) {
  EXPECT_FALSE(qualified(limits_run(3100, 400)).limits[2].theoretical);
}

TEST(Limits, ARowShowsItsShareOfArithmeticAndNoneAboveTheMemorysLimit) {
  gpuwork::Run run = limits_run();
  add_kernel_row(run, "limit_l2", {}, kAddBytes / 7900).bytes = kAddBytes;
  const Summary summary = summarize(run);
  std::vector<std::string> shares;
  shares.reserve(summary.benchmarks.size());
  for (const BenchmarkSummary& row : summary.benchmarks) shares.push_back(share_of_limit_cell(summary, row).text);
  EXPECT_EQ(shares, (std::vector<std::string>{"92%", "97%", "79%", "cache"}));
}

TEST(Limits, EachPairAndShardIsReadFromItsPhase) {
  gpuwork::Run run{.devices = {h100(), h100()}, .repetitions = {{}}};
  const auto phase = [](const char* name, double gb_per_second) {
    return Phase{name, true, {{metric::kBusy, make_series({kLinkBytes / gb_per_second})}}};
  };
  run.benchmarks = {{.workload = "limit_peer",
                     .params = {{"bytes", kLinkBytes}},
                     .devices = {1, 0},
                     .repetitions = {{.phases = {phase("0 to 1", 256), phase("1 to 0", 128)}}}},
                    {.workload = "limit_all_links",
                     .params = {{"direction", "upload"}, {"bytes", kLinkBytes}},
                     .devices = {0, 1},
                     .repetitions = {{.phases = {phase("shard 0", 32), phase("shard 1", 16)}}}}};
  std::vector<std::tuple<std::string, Index, Index, double>> found;
  for (const Limit& limit : qualified(run).limits)
    found.emplace_back(limit.key, limit.device, limit.peer, limit.measured);
  EXPECT_EQ(found, (decltype(found){{"peer_bandwidth", 0, 1, 128e9},
                                    {"shared_upload", 0, kNone, 32e9},
                                    {"peer_bandwidth", 1, 0, 256e9},
                                    {"shared_upload", 1, kNone, 16e9}}));
  run.benchmarks[1].devices = {0, 0};
  EXPECT_NEAR(qualified(run).limits[1].measured, 32e9 / 3, 1e3) << "two shards that took turns at one link";
}

TEST(Health, OnlyWhatGotWorseOrIsBrokenIsAShortfall) {
  gpuwork::Run run = limits_run();
  const auto set = [&](const char* key, std::int64_t before, std::int64_t after) {
    run.devices[0].attributes[health::before(key)] = before;
    run.devices[0].attributes[health::after(key)] = after;
  };
  set(health::kCorrectedEccErrors, 5, 5);
  set(health::kPcieReplays, 2, 9);
  set(health::kActiveNvlinks, 18, 17);
  set(health::kUncorrectedEccErrors, 1, 1);
  EXPECT_EQ(shortfall_texts(run), (std::vector<std::string>{"uncorrected ECC errors since the driver was loaded: 1",
                                                            "PCIe replays rose from 2 to 9 during the run",
                                                            "only 17 of 18 NVLinks were still active after the run"}));
}

TEST(Health, HeatAndDriftAreShortfallsButThePowerCapIsNot) {
  gpuwork::Run run = limits_run();
  for (const std::int64_t reasons : {0x1, 0x4, 0x4, 0x40}) {
    run.timeline.telemetry.add({.device = 0, .sm_clock_mhz = 1980, .throttle_reasons = reasons});
  }
  add_kernel_row(run, "soak", {}, 1e6).repetitions[0].counters = {
      {"shard0_rounds", 90}, {"shard0_first_ns", 100}, {"shard0_last_ns", 112}};
  EXPECT_EQ(shortfall_texts(run), (std::vector<std::string>{"it was throttled (thermal) in 25% of the readings",
                                                            "it became 12% slower during the soak"}));
  EXPECT_FALSE(qualified(run).conditions.at(0).power_w);
  run.timeline = {};
  run.benchmarks[1].repetitions[0].throttle_reasons = {"power cap", "thermal"};
  EXPECT_EQ(shortfall_texts(run).at(0), "it was throttled (thermal) in limit_fp32");
}

TEST(Occupancy, NamesTheScarcestResource) {
  const auto of = [](const LaunchShape& shape) {
    const Occupancy occupancy = theoretical_occupancy(shape, h100()).value_or(Occupancy{});
    return std::pair(occupancy.theoretical, occupancy.limited_by);
  };
  EXPECT_EQ(of(launch_of(1, 256, 32)), std::pair(1.0, std::string()));
  EXPECT_EQ(of(launch_of(1, 256, 33)), std::pair(0.75, std::string("registers")));
  EXPECT_EQ(of(launch_of(1, 32)), std::pair(0.5, std::string("block size")));
  EXPECT_EQ(of(launch_of(1, 128, 32, 48 << 10)), std::pair(0.25, std::string("shared memory")));
  EXPECT_FALSE(theoretical_occupancy(launch_of(1, 256), {}));
  EXPECT_FALSE(theoretical_occupancy(launch_of(1, 0), h100()));
}

TEST(Roofline, DeclaredBytesAndTheGridSettleWhatTheyCan) {
  gpuwork::Run run = limits_run();
  add_kernel_row(run, "tuned", {}, kAddBytes / 3052).bytes = kAddBytes;
  add_kernel_row(run, "strided", {}, kAddBytes / 232, launch_of(32, 256)).bytes = kAddBytes;
  add_kernel_row(run, "slow", {}, kAddBytes / 500, launch_of(128, 256)).bytes = kAddBytes;
  const std::vector<KernelRoofline> kernels = qualified(run).roofline.kernels;
  ASSERT_EQ(kernels.size(), 5);
  EXPECT_EQ(kernels[1].bound, KernelBound::compute);
  EXPECT_EQ(kernels[2].bound, KernelBound::memory);
  EXPECT_NEAR(kernels[2].share_of_limit.value_or(0), 3052.0 / 3100, 1e-4);
  EXPECT_NEAR(kernels[2].share_of_theoretical.value_or(0), 3052.0 / 3352, 1e-4);
  EXPECT_EQ(kernels[3].bound, KernelBound::latency);
  EXPECT_EQ(kernels[3].reason, "too small a grid: 32 blocks for 132 SMs");
  EXPECT_EQ(kernels[4].bound, KernelBound::unknown) << "it may be busy with integers or tensors";
}

TEST(Roofline, CountersSettleTheRest) {
  std::map<std::string, double> counters{
      {counter::kTime, 1e6}, {counter::kBytesPerSecond, 2e11}, {counter::kSmPercent, 20}};
  EXPECT_EQ(counted_kernel(counters, launch_of(9000, 128, 255)).reason, "not every unit was counted");
  counters[counter::kSmPercent] = 85;
  EXPECT_EQ(counted_kernel(counters, launch_of(9000, 128)).reason, "instruction throughput");
  counters.insert({{counter::kFp64.add, 1e9}, {counter::kFp64.multiply, 1e9}, {counter::kFp64.fused, 14e9}});
  const KernelRoofline kernel = counted_kernel(counters, launch_of(9000, 128));
  EXPECT_EQ(kernel.reason, "FP64 rate");
  EXPECT_DOUBLE_EQ(kernel.flops_per_byte.value_or(0), 150);
}

TEST(Roofline, PairedInstructionsCountTwice) {
  std::map<std::string, double> counters{{counter::kTime, 1e6}};
  for (const auto& [add, multiply, fused] : {counter::kFp32, counter::kFp32Pairs}) {
    counters.insert({{add, 1e9}, {multiply, 2e9}, {fused, 3e9}});
  }
  EXPECT_DOUBLE_EQ(counted_kernel(counters, launch_of(9000, 128)).flops_per_second.value_or(0), 27e12);
}

TEST(Roofline, WithoutTheMemorysCountersARowsDeclaredBytesStillCount) {
  gpuwork::Run run = limits_run();
  add_kernel_row(run, "add", {}, kAddBytes / 3000).bytes = kAddBytes;
  const auto& [add, multiply, fused] = counter::kFp32;
  run.counters.push_back({"Kernel()", "add", 2, {{counter::kTime, 1e6}, {add, 1e9}, {multiply, 0}, {fused, 0}}});
  const KernelRoofline kernel = qualified(run).roofline.kernels.back();
  EXPECT_EQ(kernel.reason, "memory bandwidth");
  EXPECT_DOUBLE_EQ(kernel.flops_per_second.value_or(0), 1e12);
}

TEST(AcrossGpus, AKernelThatFailsToUseTheNewMemoryLags) {
  gpuwork::Run base = limits_run(3100);
  gpuwork::Run changed = limits_run(4340);
  add_kernel_row(base, "strided", {}, kAddBytes / 232, launch_of(32, 256)).bytes = kAddBytes;
  add_kernel_row(changed, "strided", {}, kAddBytes / 225, launch_of(32, 256)).bytes = kAddBytes;
  EXPECT_TRUE(compare_hardware(base, changed).speedups.empty()) << "one model";
  changed.devices[0].name = "NVIDIA H200";
  const std::vector<Speedup> speedups = compare_hardware(base, changed).speedups;
  ASSERT_EQ(speedups.size(), 4);
  EXPECT_NEAR(speedups[0].speedup, 1.4, 1e-3);
  EXPECT_FALSE(speedups[0].lags || speedups[1].lags || speedups[3].lags);
  EXPECT_NEAR(speedups[2].limit_ratio, 1.4, 1e-3);
  EXPECT_TRUE(speedups[2].lags && speedups[2].reason.starts_with("too small a grid"));
}

TEST(AcrossGpus, OnlyCountersThatReallyChangedAreListed) {
  gpuwork::Run base = limits_run();
  gpuwork::Run changed = base;
  base.counters = {
      {"k", "", 1, {{counter::kBytesRead, 5e8}, {counter::kBytesWritten, 512}, {counter::kL2HitPercent, 1}}}};
  changed.counters = {
      {"k", "", 1, {{counter::kBytesRead, 8e8}, {counter::kBytesWritten, 9000}, {counter::kL2HitPercent, 3}}}};
  const std::vector<CounterChange> changes = compare_hardware(base, changed).counter_changes;
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].counter, counter::kBytesRead);
}

}  // namespace
}  // namespace gpuwork::test
