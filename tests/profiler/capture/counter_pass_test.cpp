// The counters' library from end to end, on the stand-ins for CUPTI and the driver.
#include "reports/journal/settings.hpp"
#include "reports/model/counter_names.hpp"
#include "reports/summary/summary.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

using Sentences = std::vector<std::string>;

class CounterPass : public RecordedGuest {
 protected:
  gpuwork::Run count(const std::string& steps, const std::string& flags = "", const std::string& variables = "") {
    const Outcome outcome = record(guest(steps), variables, "--counters " + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    gpuwork::Run run = report();
    EXPECT_TRUE(run.complete());
    return run;
  }
};

TEST_F(CounterPass, TheFirstLaunchGivesAllCountersAndTheSecondThoseOfMemoryOnACleanCache) {
  const gpuwork::Run run = count("cuda add scale add add");
  EXPECT_EQ(run.warnings, Sentences{});
  EXPECT_EQ(run.timeline.operations.size(), 4);
  EXPECT_EQ(run.processes.size(), 1);
  ASSERT_EQ(run.counters.size(), 2);

  const KernelCounters& add = run.counters[0];
  EXPECT_EQ(add.kernel, "add(int*)");
  EXPECT_EQ(add.launches, 2);
  EXPECT_EQ(add.values.at(counter::kSmPercent), 10);
  EXPECT_EQ(add.values.at(counter::kBytes), 20);
  EXPECT_FALSE(add.values.contains(counter::kL1HitPercent));
  EXPECT_EQ(add.values.size(), counter::kDefaults.size() - 1);
  EXPECT_EQ(run.counters[1].launches, 1);
  EXPECT_EQ(run.counters[1].values.at(counter::kSmPercent), 0.1);
}

TEST_F(CounterPass, EachShapeAndFunctionOfANameIsCountedApart) {
  const gpuwork::Run run = count("cuda add add add wide_add other_add");
  ASSERT_EQ(run.counters.size(), 3);
  EXPECT_EQ(run.counters[1].shape, (LaunchShape{.registers = 24, .shared_bytes = 0}));
  const Summary summary = summarize(run);
  EXPECT_EQ(summary.kernels.size(), 1);
  std::map<std::int64_t, double> by_blocks;
  for (const KernelRoofline& row : summary.qualification.roofline.kernels)
    by_blocks[row.shape.value_or(LaunchShape{}).grid[0]] = row.counters.at(counter::kSmPercent);
  EXPECT_EQ(by_blocks, (decltype(by_blocks){{0, 10}, {4096, 70}}));
}

TEST_F(CounterPass, ShapesBeyondTheMostAreLeftOutAndThatIsSaid) {
  const gpuwork::Run run = count("cuda growing_grids");
  EXPECT_EQ(run.counters.size(), 32);
  ASSERT_EQ(run.warnings.size(), 1);
  EXPECT_TRUE(run.warnings[0].starts_with("Counters: only the first 32 launch shapes")) << run.warnings[0];
}

TEST_F(CounterPass, OnlyLaunchesInsideARangeOrTheProfilerApiAreCounted) {
  for (const auto& [steps, flags] :
       {std::pair("cuda add counted:graph enter add leave add scale", "--range part"),
        {"enter cuda counted:leave counted:add counted:enter add leave scale", "--range part"},
        {"cuda add profiler_start add profiler_stop add scale", "--profiler-api"}}) {
    const gpuwork::Run run = count(steps, flags);
    EXPECT_EQ(run.warnings, Sentences{}) << steps;
    ASSERT_EQ(run.counters.size(), 1) << steps;
    EXPECT_EQ(run.counters[0].launches, 1) << steps;
    EXPECT_EQ(run.counters[0].values.at(counter::kSmPercent), 20) << steps;
  }
  EXPECT_EQ(count("cuda add enter launch leave", "--range part").warnings,
            Sentences{"No counters: no kernel was launched inside the windows of the recording."});
}

TEST_F(CounterPass, AWindowByTheClockIsFollowedWithAWarning) {
  const gpuwork::Run run = count("cuda scale nap nap nap nap add", "--delay 1s");
  ASSERT_EQ(run.counters.size(), 1);
  EXPECT_EQ(run.counters[0].kernel, "add(int*)");
  ASSERT_EQ(run.warnings.size(), 1);
  EXPECT_TRUE(run.warnings[0].starts_with("Counters: --delay and --duration follow the clock")) << run.warnings[0];
}

TEST_F(CounterPass, TheTimeSpentCountingDoesNotUseUpAWindow) {
  const gpuwork::Run run = count("cuda add wide_add nap nap nap scale", "--duration 1s", "STAND_IN_COUNTS_SLOWLY=1");
  ASSERT_EQ(run.counters.size(), 2);
  EXPECT_EQ(run.counters[1].kernel, "add(int*)");
}

TEST_F(CounterPass, AChipWithoutTensorCoresGetsNoWarning) {
  EXPECT_EQ(count("cuda add", "", "STAND_IN_LACKS=sm__pipe_tensor").warnings, Sentences{});
}

TEST_F(CounterPass, WithoutMemoryToCleanTheCacheEveryLaunchIsReplayed) {
  const KernelCounters add = count("cuda add add", "", "STAND_IN_MEMORY_IS_FULL=1").counters.at(0);
  EXPECT_EQ(add.values.at(counter::kSmPercent), 15);
  EXPECT_EQ(add.values.at(counter::kBytes), 1015);
}

TEST_F(CounterPass, OptionsChooseKernelsLaunchesAndMetrics) {
  const gpuwork::Run run =
      count("cuda scale add add add add", "--counter-kernels ^add --counter-launches 3 --metrics own.sum,misspelt");
  ASSERT_EQ(run.counters.size(), 1);
  EXPECT_EQ(run.counters[0].launches, 3);
  EXPECT_EQ(run.counters[0].values.at("own.sum"), (10 + 30) / 2);
  ASSERT_EQ(run.warnings.size(), 1);
  EXPECT_TRUE(run.warnings[0].starts_with("Counters: SI100 has no metric misspelt;")) << run.warnings[0];
}

TEST_F(CounterPass, MetricsThatTheChipLacksCostOnlyThemselvesAndAreNamed) {
  const gpuwork::Run run = count("cuda add add", "", "STAND_IN_LACKS=dram__");
  EXPECT_EQ(run.counters.at(0).values.at(counter::kSmPercent), 15);
  EXPECT_EQ(run.counters[0].values.size(), counter::kDefaults.size() - counter::kMemory.size() - 1);
  ASSERT_EQ(run.warnings.size(), 1);
  EXPECT_TRUE(run.warnings[0].starts_with("Counters: SI100 does not count dram__")) << run.warnings[0];
  for (const char* name : counter::kMemory) EXPECT_NE(run.warnings[0].find(name), std::string::npos) << name;
}

TEST_F(CounterPass, AMetricUnderAnotherNameIsReportedUnderTheUsualOne) {
  const gpuwork::Run run = count("cuda add add", "", "STAND_IN_LACKS=dram__bytes_read");
  EXPECT_EQ(run.counters.at(0).values.at(counter::kBytesRead), 20);
  EXPECT_EQ(run.warnings, Sentences{});
}

TEST_F(CounterPass, InABenchmarkProgramEachRowHasItsOwnCounters) {
  const std::string settings =
      journal::encode_counter_settings({.folder = folder.path(), .launches = 1, .in_rows = true});
  const Outcome outcome = run_shell("GPUWORK_COUNTERS=" + shell_word(settings) +
                                    " GPUWORK_CUPTI=" + shell_word(built_file("tests/stand_in/libstand_in_cupti.so")) +
                                    " CUDA_INJECTION64_PATH=" + shell_word(built_file("lib/libgpuwork_counters.so")) +
                                    " " + guest("cuda add first_row add add no_row scale second_row add"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::map<std::string, double> amounts;
  for (const KernelCounters& counters : load_run(folder.path()).counters) {
    amounts[counters.benchmark + ": " + counters.kernel] = counters.values.at(counter::kSmPercent);
  }
  EXPECT_EQ(amounts, (decltype(amounts){{"first: add(int*)", 20}, {"second: add(int*)", 40}}));
}

TEST_F(CounterPass, NoOtherThreadsLaunchFallsIntoACountedOne) {
  const gpuwork::Run run = count("cuda add_from_threads", "--counter-launches 100");
  EXPECT_EQ(run.warnings, Sentences{});
  EXPECT_EQ(run.counters.at(0).launches, 100);
}

TEST_F(CounterPass, LaunchesIntoAGraphAreNotCountedAndThatIsSaidOnce) {
  const gpuwork::Run run = count("cuda counted:begin_capture add counted:end_capture counted:graph counted:graph add");
  EXPECT_EQ(run.counters.at(0).launches, 1);
  EXPECT_EQ(run.counters.at(0).values.at(counter::kSmPercent), 20);
  EXPECT_EQ(run.warnings, Sentences{"Counters: kernels inside CUDA graphs are not counted."});
}

TEST_F(CounterPass, ADroppedRangeCostsOnlyItsLaunch) {
  const gpuwork::Run run = count("cuda drop_range add scale");
  ASSERT_EQ(run.counters.size(), 1);
  EXPECT_EQ(run.counters[0].kernel, "scale");
  EXPECT_EQ(run.warnings, Sentences{"Counters: CUPTI gave 0 ranges for one launch, and dropped 1."});
}

TEST_F(CounterPass, ACrashKeepsWhatWasCountedAndTheTimingStaysComplete) {
  const gpuwork::Run run = count("cuda add counted:kill scale");
  EXPECT_EQ(run.counters.size(), 1);
  EXPECT_EQ(run.warnings, Sentences{"Counters: the pass that counts was killed by signal 9 (Killed)."});
}

TEST_F(CounterPass, NeverNoCountersWithoutAReason) {
  const auto expect = [](const gpuwork::Run& run, const char* reason) {
    EXPECT_TRUE(run.counters.empty());
    ASSERT_FALSE(run.warnings.empty()) << reason;
    EXPECT_TRUE(run.warnings.back().starts_with("No counters: ")) << run.warnings.back();
    EXPECT_NE(run.warnings.back().find(reason), std::string::npos) << run.warnings.back();
  };
  expect(count("cuda busy_counters add add"), "dcgmi profile --pause");
  expect(count("counted:occupied cuda add"), "cuptiSubscribe failed");
  expect(count("cuda add", "--counter-kernels typo"), "no kernel matches 'typo'");
  expect(count("cuda launch"), "no kernel was launched");
  EXPECT_EQ(record(guest("cuda add kill"), "", "--counters").status, 137);
  expect(report(), "the program failed, so it was not run again");
}

}  // namespace
}  // namespace gpuwork::test
