#include "profiler/sampling/sampler.hpp"

#include <gtest/gtest.h>

#include "reports/base/error.hpp"
#include "reports/journal/loss.hpp"
#include "tests/profiler/sampling/stand_in_machine.hpp"

namespace gpuwork::test {
namespace {

constexpr Ns kMillisecond = 1'000'000;
/// What an iteration of one kernel takes beyond the kernel, without tracing and with it.
constexpr Ns kAroundNs = StandInMachine::kCallNs + StandInMachine::kWaitNs;
constexpr Ns kTracedAroundNs = kAroundNs + StandInMachine::kTracedNs;

std::string times(int count, const std::string& calls) {
  std::string all;
  for (int i = 0; i < count; ++i) all += calls;
  return all;
}

class Measuring : public testing::Test {
 protected:
  Measuring() { machine.kept = &kept; }

  const BenchmarkRepetition& measure(SamplingTask task) {
    row = {.name = "row"};
    Tracing tracing(&machine);
    Sampler(std::move(task), machine, tracing, phases, StandInMachine::clocks()).measure(row);
    return row.repetitions.at(0);
  }
  std::string failure_of(SamplingTask task) {
    try {
      measure(std::move(task));
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "";
  }
  std::function<void()> launching(StandInMachine::Launch kernel) {
    return [this, kernel] { machine.launch(kernel); };
  }
  /// Kernels of 1, 2, 3, 4 and 5 times `unit_ns` in turn, which never give a tight median.
  std::function<void()> noisy(Ns unit_ns) {
    return [this, unit_ns, turn = 0]() mutable { machine.launch({unit_ns * (1 + turn++ % 5)}); };
  }
  [[nodiscard]] const Series& series(const char* name) const { return row.repetitions.at(0).metrics.at(name); }
  [[nodiscard]] bool has(const char* name) const { return row.repetitions.at(0).metrics.contains(name); }

  Trace kept;
  StandInMachine machine;
  PhaseLog phases;
  Benchmark row;
};

TEST_F(Measuring, InTurnsItGoesOnWhileEitherSideWantsMore) {
  const auto wishes_when_other_wants = [&](std::size_t turns) {
    std::string wishes;
    measure({.body = launching({kMillisecond}), .limits = {.in_turns = true}, .pass_turn = [&](bool wants_more) {
               wishes += wants_more ? 'y' : 'n';
               machine.now_ns += 1000 * kMillisecond;  // The other side's time is not counted.
               return wishes.size() <= turns;
             }});
    return wishes;
  };
  EXPECT_EQ(wishes_when_other_wants(0), "yyyyn");
  EXPECT_EQ(series(metric::kKernel).count, 16);
  EXPECT_EQ(wishes_when_other_wants(6), "yyyynnn");
  // When its time is spent, it stays without taking samples.
  EXPECT_EQ(wishes_when_other_wants(1000).size(), 1001);
  EXPECT_LT(series(metric::kKernel).count, 150);
}

TEST_F(Measuring, InTurnsTheHostsStagingMustBeTightTooAndGetsMoreTurns) {
  std::vector<char> pageable(32'000);
  const auto turns_with = [&](const std::function<void()>& body) {
    int turns = -1;
    measure({.body = body, .limits = {.in_turns = true}, .pass_turn = [&](bool) { return ++turns < 0; }});
    return turns;
  };
  EXPECT_EQ(turns_with([&] { machine.copy(machine.device_memory(), machine.pinned_memory(), 32'000); }), 4);
  EXPECT_EQ(turns_with([&] { machine.copy(machine.device_memory(), pageable.data(), 32'000); }), 12);
  turns_with([&, call = 0]() mutable {
    machine.copy(machine.device_memory(), pageable.data(), 4000 * (1 + call++ % 8));
    machine.launch({kMillisecond});
  });
  EXPECT_EQ(row.repetitions.at(0).stop_reason, "time");
}

TEST_F(Measuring, TwinsCopyAsMuchAsTheBenchmarkAndAreNotCountedAsItsWork) {
  ControlRig rig(machine, StandInMachine::clocks());
  const auto upload = [this] { machine.copy(machine.device_memory(), machine.pinned_memory(), 32'000); };
  EXPECT_EQ(measure({.body = upload, .controls = &rig}).controls, (Controls{{control::kTwinUpload, 1000}}));
  EXPECT_EQ(series(metric::kUpload).max, 1000);
  EXPECT_EQ(measure({.body = launching({1000}), .controls = &rig}).controls, Controls{});
  machine.other_threads_percent = 100;
  EXPECT_EQ(measure({.body = upload, .controls = &rig}).controls, Controls{});
}

TEST_F(Measuring, WarmsUpThenProbesThenSamplesTracedUntracedAndBackToBack) {
  const Ns origin = machine.now_ns;
  const BenchmarkRepetition& repetition = measure({.body = launching({kMillisecond}), .origin_unix_ns = origin});
  const std::string warm_up = "w" + times(5, "kw");
  const std::string probe = "[ppppkw]";
  const std::string traced = "[pppp" + times(1 + 14, "kw") + "]";  // One settles; 14 fit into a batch of 15 ms.
  EXPECT_EQ(machine.calls, warm_up + probe + traced + times(14, "kw") + times(3, "kkkkw"));

  EXPECT_EQ(repetition.stop_reason, "tight");
  EXPECT_EQ(repetition.start_ns, StandInMachine::kWaitNs + 5 * (kMillisecond + kAroundNs) +
                                     4 * (500 + kTracedAroundNs) + kMillisecond + kTracedAroundNs);
  EXPECT_EQ(series(metric::kKernel).values, std::vector<double>(14, kMillisecond));
  EXPECT_EQ(series(metric::kWall).values, std::vector<double>(14, kMillisecond + kTracedAroundNs));
  EXPECT_EQ(series(metric::kUntracedWall).values, std::vector<double>(14, kMillisecond + kAroundNs));
  EXPECT_EQ(series(metric::kUntracedBatch).values, std::vector<double>(3, kMillisecond + kAroundNs / 4.0));
  ASSERT_EQ(repetition.work.size(), 1);
  EXPECT_EQ(repetition.work[0].work.name, "kernel");
}

TEST_F(Measuring, AFirstLaunchThatLoadsItsModuleIsInNoSample) {
  measure({.body = [&, first = true]() mutable {
    machine.launch({std::exchange(first, false) ? 300 * kMillisecond : 8000});
  }});
  EXPECT_TRUE(machine.calls.starts_with("wkw["));
  EXPECT_EQ(series(metric::kKernel).max, 8000);
}

TEST_F(Measuring, EvictionAndSetUpPrecedeEachIterationAndAreInNoFigure) {
  const BenchmarkRepetition& repetition = measure({.body = launching({2 * kMillisecond}),
                                                   .setup = [&] { machine.launch({9000}, "setup"); },
                                                   .cold = true,
                                                   .limits = {.exact_count = 2}});
  const std::string iteration = "kwewkw";
  EXPECT_EQ(machine.calls, "w" + times(3, iteration) + "[pppp" + iteration + "][pppp" + times(3, iteration) + "]" +
                               times(2, iteration));
  EXPECT_EQ(series(metric::kKernel).values, std::vector<double>(2, 2 * kMillisecond));
  EXPECT_EQ(series(metric::kUntracedWall).max, 2 * kMillisecond + kAroundNs);
  EXPECT_EQ(repetition.work.size(), 1);
}

TEST_F(Measuring, OnlyWarmKernelsOnOneStreamWithoutSetUpRunBackToBack) {
  const auto runs_back_to_back = [&](SamplingTask task) {
    measure(std::move(task));
    return has(metric::kUntracedBatch);
  };
  const auto kernel = launching({kMillisecond});
  EXPECT_TRUE(runs_back_to_back({.body = kernel}));
  EXPECT_FALSE(runs_back_to_back({.body = kernel, .cold = true}));
  EXPECT_FALSE(runs_back_to_back({.body = kernel, .setup = [] {}}));
  EXPECT_FALSE(runs_back_to_back({.body = [&] { kernel(), machine.launch({.duration_ns = 100, .stream = 8}); }}));
  EXPECT_FALSE(runs_back_to_back(
      {.body = [&] { kernel(), machine.copy(machine.device_memory(), machine.pinned_memory(), 64); }}));
}

TEST_F(Measuring, TheKindOfTracingFollowsTheShapeUnlessItIsGivenAndAGraphOverrulesBoth) {
  using enum KernelTracing;
  const auto expect = [&](StandInMachine::Launch kernel, std::optional<KernelTracing> given, KernelTracing used) {
    machine.traces.clear();
    measure({.body = launching(kernel), .tracing = given});
    EXPECT_EQ(machine.traces, (std::vector{concurrent, used}));
    EXPECT_EQ(row.tracing, used == serial ? "serial" : "concurrent");
  };
  expect({kMillisecond, 32'768}, std::nullopt, concurrent);
  expect({kMillisecond, 32'769}, std::nullopt, serial);
  expect({kMillisecond, 32'769}, concurrent, concurrent);
  expect({kMillisecond, 1}, serial, serial);
  expect({.duration_ns = kMillisecond, .blocks = 32'769, .in_graph = true}, serial, concurrent);
}

TEST_F(Measuring, NoisySamplesStopByCountOrByTime) {
  EXPECT_EQ(measure({.body = noisy(10'000)}).stop_reason, "count");
  EXPECT_EQ(series(metric::kKernel).count, 200);
  EXPECT_EQ(series(metric::kKernel).median, 30'000);

  EXPECT_EQ(measure({.body = noisy(100 * kMillisecond)}).stop_reason, "time");
  EXPECT_EQ(series(metric::kKernel).values, (std::vector<double>{3e8, 4e8, 5e8}));
  EXPECT_EQ(series(metric::kUntracedWall).count, 1);  // It gets a quarter of the time.
}

TEST_F(Measuring, ALeastTimeOrAnExactCountGoesBeforeTightness) {
  EXPECT_EQ(measure({.body = launching({kMillisecond}), .limits = {.min_time_ns = 40 * kMillisecond}}).stop_reason,
            "tight");
  EXPECT_EQ(series(metric::kKernel).count, 3 * 14);
  EXPECT_EQ(measure({.body = launching({kMillisecond}), .limits = {.exact_count = 31}}).stop_reason, "count");
  EXPECT_EQ(series(metric::kKernel).count, 31);
}

TEST_F(Measuring, ABodyWithoutGpuWorkIsJudgedByItsWallTime) {
  EXPECT_EQ(measure({.body = [&] { machine.now_ns += kMillisecond; }}).stop_reason, "tight");
  EXPECT_EQ(series(metric::kWall).median, kMillisecond + StandInMachine::kWaitNs);
  EXPECT_FALSE(has(metric::kKernel));
  EXPECT_FALSE(has(metric::kUntracedBatch));
}

TEST_F(Measuring, ABatchThatLosesRecordsIsMeasuredAgainAndCountsForNothing) {
  machine.lossy_traces = {1, 2};
  measure({.body = [&] { machine.launch({machine.traces.size() < 4 ? 2 * kMillisecond : kMillisecond}); },
           .limits = {.exact_count = 4}});
  EXPECT_EQ(machine.traces.size(), 4);
  EXPECT_EQ(series(metric::kKernel).values, std::vector<double>(4, kMillisecond));
}

TEST_F(Measuring, ThreeLossesInARowFailTheBenchmark) {
  machine.lossy_traces = {1, 2, 3};
  EXPECT_EQ(failure_of({.body = launching({kMillisecond})}), "records were lost (dropped_by_cupti). ");
  EXPECT_EQ(machine.traces.size(), 4);
  EXPECT_TRUE(row.repetitions.empty());
}

TEST_F(Measuring, WorkWithoutItsLaunchIsLossInTheJournalToo) {
  machine.records_calls = false;
  EXPECT_EQ(failure_of({.body = launching({kMillisecond})}), "records were lost (unlinked_operations). ");
  EXPECT_EQ(kept.finish().loss.at(loss::kUnlinkedOperations), 3 * (4 + 1));
}

TEST_F(Measuring, ABodyThatThrowsLeavesTheGpuIdleAndTracingOff) {
  EXPECT_EQ(failure_of({.body =
                            [&] {
                              machine.launch({kMillisecond});
                              if (!machine.traces.empty()) throw std::runtime_error("bad launch");
                            }}),
            "bad launch");
  EXPECT_TRUE(machine.calls.ends_with("[ppppkd]")) << machine.calls;
}

TEST_F(Measuring, TheTimelineGetsTheLastThreeIterationsOnTheHostsClock) {
  machine.gpu_clock_ahead_ns = 40'000;
  const BenchmarkRepetition& repetition = measure({.body = [&] {
    const Ns start = machine.now_ns;
    machine.launch({kMillisecond});
    phases.add({"first", {start, machine.now_ns}});
    machine.launch({7000});
  }});
  ASSERT_EQ(repetition.phases.size(), 1);
  EXPECT_EQ(repetition.phases[0].metrics.at(metric::kKernel).median, kMillisecond);
  EXPECT_TRUE(phases.take_outside().empty());

  const Timeline timeline = kept.finish().timeline;
  EXPECT_EQ(timeline.operations.size(), 3 * 2);
  EXPECT_EQ(timeline.ranges.size(), 3 * 2);
  EXPECT_EQ(timeline.names.at(timeline.ranges.name.at(0)), "row");
  EXPECT_EQ(timeline.operations.start_ns.at(0) - timeline.calls.start_ns.at(0),
            StandInMachine::kCallNs + StandInMachine::kTracedNs);
}

TEST_F(Measuring, UnderARecordingNothingIsUntracedAndOnlyMarksAreAdded) {
  machine.can_be_led = false;
  measure({.body = launching({kMillisecond}), .tracing = KernelTracing::serial});
  EXPECT_EQ(machine.calls, "w" + times(5, "kw") + "[kw][" + times(15, "kw") + "]");
  EXPECT_EQ(row.tracing, "concurrent");
  EXPECT_FALSE(has(metric::kUntracedWall));
  const Timeline timeline = kept.finish().timeline;
  EXPECT_EQ(timeline.ranges.size(), 3);
  EXPECT_EQ(timeline.operations.size(), 0);
}

TEST_F(Measuring, TheGpusStateIsNotedAsFarAsItIsKnown) {
  machine.state = {.sm_clock_mhz = 1410, .throttle_reasons = 0x4};
  const BenchmarkRepetition& repetition = measure({.body = launching({kMillisecond})});
  EXPECT_EQ(repetition.sm_clock_mhz, 1410);
  EXPECT_EQ(repetition.memory_clock_mhz, std::nullopt);
  EXPECT_EQ(repetition.throttle_reasons, std::vector<std::string>{"power cap"});
}

TEST_F(Measuring, ACaptureThatCannotStartMeansNoGpu) {
  machine.refusal = "another tool has CUPTI";
  EXPECT_THROW(Tracing(&machine).start(), NoGpuError);
}

}  // namespace
}  // namespace gpuwork::test
