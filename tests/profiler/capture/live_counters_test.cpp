// `record --live-counters` from the flag to the report, with stand-ins for the driver, NVML and CUPTI.
#include <algorithm>

#include "reports/journal/loss.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

class LiveRecording : public RecordedGuest {
 protected:
  gpuwork::Run sample(const std::string& variables, const std::string& flags = "",
                      const std::string& command = guest("cuda add nap add")) {
    const std::string path = "LD_LIBRARY_PATH=" + shell_word(built_file("tests/stand_in")) + ":" +
                             shell_word(built_file("tests/stand_in_driver")) + ":${LD_LIBRARY_PATH:-/none} ";
    const Outcome outcome = record(command, path + variables, "--no-calibration --live-counters " + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return report();
  }

  static testing::AssertionResult warns_once(const gpuwork::Run& run, const char* text) {
    const auto has_text = [&](const std::string& warning) { return warning.find(text) != std::string::npos; };
    return testing::AssertionResult(std::ranges::count_if(run.warnings, has_text) == 1)
           << testing::PrintToString(run.warnings);
  }
};

TEST_F(LiveRecording, KeepsTheSamplesOfItsOwnGpuFromTheFirstKernelToTheLast) {
  const gpuwork::Run run = sample("", "--keep-journal");
  const LiveSamples& samples = run.timeline.live_samples;
  EXPECT_TRUE(run.complete());
  ASSERT_GE(samples.size(), 1600);
  EXPECT_LE(samples.start_ns.front(), run.timeline.operations.start_ns.front());
  EXPECT_GT(samples.time(0).end, run.timeline.operations.start_ns.front());
  EXPECT_GE(samples.time(samples.size() - 1).end, run.timeline.operations.end_ns(1));
  for (std::size_t row = 0; row < samples.size(); ++row) {
    ASSERT_EQ(samples.start_ns[row], samples.start_ns[0] + static_cast<Ns>(row) * 250'000);
    ASSERT_EQ(samples.values[live::dram_read][row], 200 * 250'000);  // The guest's GPU is the driver's second.
    ASSERT_EQ(samples.values[live::tensor_active][row], 250'000);
  }
  EXPECT_TRUE(warns_once(run, "work that the timeline lacks"));  // The stand-in's SMs are active during the nap.
  EXPECT_EQ(run.warnings.size(), 1);
  EXPECT_TRUE(load_run(folder / "run.json.journal") == run);
}

TEST_F(LiveRecording, RunsBeforeTheProgramAndHasEndedBeforeThePassThatCounts) {
  const gpuwork::Run run = sample("STAND_IN_PM_LOCK=lock", "--counters --live-interval 1ms",
                                  "sh -c " + shell_word("(cat lock; echo .) >> seen; exec " + guest("cuda add add")));
  EXPECT_EQ(read_file(folder / "seen"), "sampling.\n.\n");
  EXPECT_EQ(run.counters.size(), 1);
  EXPECT_EQ(run.timeline.live_samples.duration_ns.at(0), 1'000'000);
}

TEST_F(LiveRecording, WhereCountersAreForbiddenOrBusyOneLineSaysWhatToDo) {
  for (const auto& [code, remedy] : {std::pair("35", "NVreg_RestrictProfilingToAdminUsers"), {"26", "dcgmi"}}) {
    const gpuwork::Run run = sample(std::string("STAND_IN_PM_REFUSES=") + code, "", guest("cuda add"));
    EXPECT_TRUE(run.complete());
    EXPECT_EQ(run.timeline.operations.size(), 1);
    EXPECT_GE(run.timeline.telemetry.size(), 1);
    EXPECT_EQ(run.warnings.size(), 1);
    EXPECT_TRUE(warns_once(run, "No live counters: cuptiPmSamplingEnable failed"));
    EXPECT_TRUE(warns_once(run, remedy));
  }
}

TEST_F(LiveRecording, AnOverflowIsALossAndSamplingGoesOnMoreSlowly) {
  const gpuwork::Run run = sample("STAND_IN_PM_FAULT=overflows", "", guest("cuda add nap nap add"));
  EXPECT_EQ(run.loss, (std::map<std::string, std::int64_t>{{loss::kLiveSamples, 1}}));
  EXPECT_TRUE(warns_once(run, "overflowed"));
  EXPECT_EQ(run.timeline.live_samples.duration_ns.back(), 500'000);
}

TEST_F(LiveRecording, SlowEvaluationLengthensTheInterval) {
  const gpuwork::Run run = sample("STAND_IN_PM_FAULT=slow", "--live-interval 50us", guest("cuda add nap nap nap add"));
  EXPECT_TRUE(warns_once(run, "an interval of 100 us"));
}

TEST_F(LiveRecording, EachWayOfEndingEarlyIsNamedAndKeepsTheTimeline) {
  for (const auto& [fault, text] : {std::pair("fails", "cuptiPmSamplingDecodeData failed with CUPTI_ERROR_UNKNOWN"),
                                    {"crashes", "gpuwork-probe died"},
                                    {"other_clock", "while the wall clock read"}}) {
    const gpuwork::Run run = sample(std::string("STAND_IN_PM_FAULT=") + fault);
    EXPECT_TRUE(run.loss.contains(loss::kLiveSamples)) << fault;
    EXPECT_TRUE(warns_once(run, text));
    EXPECT_EQ(run.timeline.operations.size(), 2);
  }
  const gpuwork::Run run = sample("STAND_IN_PM_FAULT=crashes_at_once", "", guest("cuda add"));
  EXPECT_TRUE(run.complete());
  EXPECT_TRUE(warns_once(run, "No live counters"));
}

TEST_F(LiveRecording, AGpuThatOnlyTheProgramSeesIsNamed) {
  EXPECT_TRUE(warns_once(sample("STAND_IN_HIDES_GPU=1", "", guest("cuda add")), "CUDA_VISIBLE_DEVICES"));
}

TEST_F(LiveRecording, RefusesFlagsThatContradictIt) {
  for (const char* flags :
       {"--live-interval 1ms", "--live-counters --live-interval 1us", "--live-counters --no-telemetry"}) {
    EXPECT_EQ(record("true", "", flags).status, 2) << flags;
  }
}

}  // namespace
}  // namespace gpuwork::test
