#include "profiler/capture/capture.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "profiler/capture/window.hpp"
#include "profiler/sampling/trace.hpp"
#include "reports/formats/journal.hpp"
#include "reports/journal/loss.hpp"
#include "reports/journal/read.hpp"
#include "tests/profiler/capture/stand_in/stand_in.hpp"
#include "tests/support/files.hpp"

namespace gpuwork::capture {
namespace {

using Losses = std::map<std::string, std::int64_t>;

class Capturing : public testing::Test {
 protected:
  Capturing() {
    stand_in::reset();
    setenv("GPUWORK_CUPTI", test::built_file("tests/stand_in/libstand_in_cupti.so").c_str(), 1);
  }

  void start(journal::CaptureSettings settings = {}) {
    capture = std::make_unique<Capture>(CaptureSetup{folder.path(), std::move(settings)});
    if (capture->attach() == nullptr) stand_in::create_context();
  }
  gpuwork::Run finish() {
    capture->finish();
    return read_journal_folder(folder.path());
  }
  static void launch(int count) {
    for (int i = 0; i < count; ++i) stand_in::launch();
  }

  test::TempDir folder;
  std::unique_ptr<Capture> capture;
};

TEST(Allowance, IsSoonSpentByASlowChore) {
  Allowance allowance;
  int done = 0;
  for (int i = 0; i < 100; ++i) allowance.if_left([&] { ++done, usleep(5000); });
  EXPECT_EQ(done, 1);
}

TEST_F(Capturing, WorkThatWasWaitedForIsSavedBeforeALaterKernelCanSpoilIt) {
  start();
  launch(3);
  stand_in::around_driver_call(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, nullptr, [] { return CUDA_SUCCESS; });
  stand_in::hold_buffers(true);
  capture->save();
  EXPECT_EQ(read_journal_folder(folder.path()).timeline.operations.size(), 3);
}

TEST(FloatParameters, AreThoseThatTheNameSaysAreSo) {
  using Found = std::vector<FloatParameter>;
  EXPECT_EQ(float_parameters("_Z4stepPffid"), (Found{{1, 4}, {3, 8}}));
  // step<float, Pair<float, double>>(Pair<float, double>, float), and one with a lambda and an empty pack.
  EXPECT_EQ(float_parameters("_Z4stepIf4PairIfdEEvT0_T_"), (Found{{1, 4}}));
  EXPECT_EQ(float_parameters("_Z4stepIZ4mainEUlffE_JEEvT_DpT0_d"), (Found{{1, 8}}));
  for (const char* name : {"triton_kernel", "", "_Z4stepv", "_Z4stepPFvffE", "_Z4stepRKf", "a, float)", "_Zbroken"}) {
    EXPECT_EQ(float_parameters(name), Found{}) << name;
  }
}

TEST_F(Capturing, CoefficientsAreNotedOnlyUntilTheSampleIsFull) {
  start({.stacks = false});
  int followed = 0;
  for (int i = 0; i < 2000; ++i) {
    auto coefficient = static_cast<float>(i % 2);
    std::array<void*, 2> arguments{&i, &coefficient};
    followed += stand_in::launch_with("_Z4stepif", arguments.data()) ? 1 : 0;
  }
  const Coefficients coefficients = finish().timeline.coefficients;
  EXPECT_LT(followed, 2000);
  ASSERT_EQ(std::ssize(coefficients), followed);
  EXPECT_EQ(coefficients.call.at(2), 2);
  EXPECT_NE(coefficients.hash.at(0), coefficients.hash.at(1));
  EXPECT_EQ(coefficients.hash.at(0), coefficients.hash.at(2));
}

TEST_F(Capturing, EachLaunchOfManyThreadsKeepsItsStackWhenTheSampleIsFull) {
  start();
  {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        float coefficient = 1;
        void* argument = &coefficient;
        for (int i = 0; i < 2000; ++i) stand_in::launch_with("_Z4stepf", &argument);
      });
    }
  }
  const Timeline timeline = finish().timeline;
  EXPECT_EQ(timeline.operations.size(), 8000);
  EXPECT_EQ(std::ranges::count(timeline.operations.stack, kNone), 0);
  EXPECT_LT(timeline.coefficients.size(), 8000);
}

TEST_F(Capturing, OneKernelThenStopGivesOneRecordAndFullSpeed) {
  start();
  EXPECT_TRUE(stand_in::slows_launches());
  launch(1);
  const gpuwork::Run run = finish();
  EXPECT_EQ(run.timeline.operations.call, std::vector<Index>{0});
  EXPECT_EQ(run.timeline.names, std::vector<std::string>{"cudaLaunchKernel"});
  EXPECT_TRUE(run.complete());
  EXPECT_FALSE(stand_in::slows_launches());
}

TEST_F(Capturing, ManyThreadsGiveEachKernelOnce) {
  start();
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) thread = std::jthread([] { launch(2000); });
  }
  std::vector<Index> calls = finish().timeline.operations.call;
  std::sort(calls.begin(), calls.end());
  ASSERT_EQ(calls.size(), 16000);
  EXPECT_EQ(calls.front(), 0);
  EXPECT_EQ(std::adjacent_find(calls.begin(), calls.end()), calls.end());
}

TEST_F(Capturing, StopsWhileThreadsLaunchAndAnnotate) {
  start();
  launch(1);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const std::int64_t range = capture->start_range("step", "", RangeScope::thread);
        launch(10);
        capture->end_range(range);
        std::this_thread::yield();
      }
    });
  }
  const gpuwork::Run run = finish();
  EXPECT_GT(run.timeline.operations.size(), 0);
  EXPECT_FALSE(run.loss.contains(loss::kUnfinishedProcesses));
}

TEST_F(Capturing, WaitsBrieflyForRunningWorkAndCountsWhatNeverEnds) {
  start();
  stand_in::launch("ends soon", false);
  const std::jthread gpu([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    stand_in::finish_kernels();
  });
  EXPECT_TRUE(finish().complete());

  const test::TempDir other;
  stand_in::reset();
  capture.reset();
  Capture second({other.path()});
  second.attach();
  stand_in::launch("never ends", false);
  second.finish();
  const gpuwork::Run run = read_journal_folder(other.path());
  EXPECT_EQ(run.loss, (Losses{{loss::kUnfinishedRecords, 1}}));
  EXPECT_EQ(run.timeline.operations.size(), 0);
}

TEST(Buffers, GrowAtOnceInABurstAndShrinkWhenLaunchesAreRare) {
  Buffers buffers;
  const auto fill_one = [&](std::size_t most_used) {
    const std::span<std::uint8_t> buffer = buffers.lend();
    buffers.take_back(buffer, std::min(most_used, buffer.size()));
    return buffer.size();
  };
  for (int i = 0; i < 3; ++i) EXPECT_EQ(fill_one(100), Buffers::kSmallBytes);
  int smaller = 0;
  while (fill_one(SIZE_MAX) < Buffers::kLargeBytes) ++smaller;
  EXPECT_LT(smaller, 8) << "by the rate alone, it takes 22";
  for (int period = 0; period < 2; ++period) buffers.next_period();
  EXPECT_EQ(fill_one(100), Buffers::kSmallBytes);
}

TEST_F(Capturing, BuffersThatNeverComeBackAreBoundedAndDropsAreCounted) {
  start({.api = "none"});
  stand_in::hold_buffers(true);
  constexpr int kLaunches = 1'400'000;
  launch(kLaunches);
  const gpuwork::Run run = finish();
  ASSERT_TRUE(run.loss.contains(loss::kDroppedByCupti));
  std::int64_t accounted = std::ssize(run.timeline.operations);
  for (const auto& [cause, count] : run.loss) accounted += count;
  EXPECT_NEAR(accounted, kLaunches, 100);  // The writer may also drop a few records that are not kernels.
}

TEST_F(Capturing, ASecondTraceHoldsNoneOfTheFirstAndAllOfItsOwn) {
  start();
  launch(2);
  ASSERT_TRUE(capture->lead());
  for (const auto& [kernels, count] : {std::pair{KernelTracing::concurrent, 3}, {KernelTracing::serial, 5}}) {
    launch(7);
    Trace trace;
    capture->begin_trace(kernels, trace);
    EXPECT_EQ(stand_in::is_enabled(CUPTI_ACTIVITY_KIND_KERNEL), kernels == KernelTracing::serial);
    launch(count);
    capture->end_trace();
    const Timeline timeline = trace.finish().timeline;
    EXPECT_EQ(timeline.operations.size(), count);
    EXPECT_EQ(timeline.calls.size(), count);
    EXPECT_FALSE(stand_in::slows_launches());
  }
}

TEST_F(Capturing, ARangeOpensAWindowAndOuterRangesStillOwnTheWork) {
  start({.range = "hot@lib"});
  const std::int64_t outer = capture->start_range("outer", "", RangeScope::thread);
  for (const char* domain : {"lib", "", "lib"}) {
    EXPECT_FALSE(stand_in::slows_launches());
    launch(5);
    const std::int64_t hot = capture->start_range("hot", domain, RangeScope::thread);
    launch(2);
    capture->end_range(hot);
  }
  capture->end_range(outer);
  const Timeline timeline = finish().timeline;
  EXPECT_EQ(timeline.operations.range, (std::vector<Index>{1, 1, 2, 2}));
  EXPECT_EQ(timeline.ranges.parent, (std::vector<Index>{kNone, 0, 0}));
  EXPECT_EQ(timeline.windows.size(), 2);
}

TEST_F(Capturing, ACostLimitInterceptsOnlyTheCallsThatItRecords) {
  start({.cost_percent = 100});
  launch(2);
  EXPECT_FALSE(stand_in::is_enabled(CUPTI_ACTIVITY_KIND_RUNTIME));
  EXPECT_EQ(finish().timeline.calls.size(), 2);
}

TEST_F(Capturing, TheProfilerApiOpensAWindow) {
  start({.profiler_api = true});
  launch(1);
  stand_in::call_driver(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
  launch(2);
  stand_in::call_driver(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
  launch(4);
  EXPECT_EQ(finish().timeline.operations.size(), 2);
}

TEST_F(Capturing, SaysWhyCuptiCannotTrace) {
  stand_in::refuse_to_enable();
  start();
  const gpuwork::Run run = finish();
  EXPECT_TRUE(run.loss.contains(loss::kCaptureFailed));
  EXPECT_NE(run.warnings.at(0).find("may not fit the driver"), std::string::npos);
}

TEST_F(Capturing, AFatalErrorOfCuptiIsLoss) {
  start();
  stand_in::fail_fatally();
  const gpuwork::Run run = finish();
  EXPECT_EQ(run.loss, (Losses{{loss::kCuptiErrors, 1}}));
  EXPECT_NE(run.warnings.at(0).find("it broke"), std::string::npos);
}

TEST(ClockWindow, OpensAfterTheDelayAndThenAtIntervals) {
  const auto at = [](std::int64_t time, Ns period) {
    const ClockWindow window = clock_window({.opens_unix_ns = 100, .duration_ns = 10, .period_ns = period}, time);
    return std::pair(window.open, window.changes_unix_ns);
  };
  EXPECT_EQ(at(99, 50), std::pair(false, 100L));
  EXPECT_EQ(at(100, 50), std::pair(true, 110L));
  EXPECT_EQ(at(110, 50), std::pair(false, 150L));
  EXPECT_EQ(at(259, 50), std::pair(true, 260L));
  EXPECT_EQ(at(259, 0), std::pair(false, INT64_MAX));
}

}  // namespace
}  // namespace gpuwork::capture
