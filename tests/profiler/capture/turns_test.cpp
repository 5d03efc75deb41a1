// `gpuwork ab` on programs whose CUPTI is the stand-in: who runs when, and what the reports then hold.
#include <gmock/gmock.h>

#include "reports/measure/steps.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class TakingTurns : public RecordedGuest {
 protected:
  /// What the programs say is in `err`.
  Outcome ab(const std::string& base, const std::string& changed, const std::string& flags) {
    return run_shell("cd " + shell_word(folder.path()) +
                     "; GPUWORK_CUPTI=" + shell_word(built_file("tests/stand_in/libstand_in_cupti.so")) + " " +
                     shell_word(built_file("bin/gpuwork")) + " ab --save-new run.json --base " + shell_word(base) +
                     " --new " + shell_word(changed) + " " + flags);
  }
  Outcome ab_of(const std::string& steps, const std::string& flags) {
    return ab("SIDE=a " + guest(steps), "SIDE=b " + guest(steps), flags);
  }

  const std::string whole_runs = "^(a{12}|b{12})+$";
};

TEST_F(TakingTurns, RecordedProgramsAlternateAfterTheFirstRoundAndThePausesAreCutOut) {
  const Outcome outcome = ab("SIDE=a STEP_MS=60 " + guest("cuda steps"), "SIDE=b " + guest("cuda steps"), "--rounds 2");
  ASSERT_EQ(outcome.err.size(), 48) << outcome.err;
  EXPECT_THAT(outcome.err.substr(0, 24), ContainsRegex(whole_runs));
  EXPECT_THAT(outcome.err.substr(24), ContainsRegex("a+b+a+b+a"));
  const gpuwork::Run run = report();
  EXPECT_TRUE(run.complete());
  // With the pauses, its second round would take about twice as long as its first.
  EXPECT_LT(run.repetitions.at(1).wall_ns.value(), 1.5 * run.repetitions.at(0).wall_ns.value());
  for (const Step& step : find_steps(run, {}).steps) EXPECT_LT(step.wall_ns, 100'000'000);
}

TEST_F(TakingTurns, AProgramsChildrenPauseWithIt) {
  const Outcome outcome =
      ab("SIDE=a " + guest("cuda steps_with_loader"), "SIDE=b " + guest("cuda steps"), "--rounds 2");
  EXPECT_THAT(outcome.err, ContainsRegex("a\\++a"));
  EXPECT_THAT(outcome.err, Not(ContainsRegex("b\\++b\\++b")));
}

TEST_F(TakingTurns, AProgramThatGainsFromPausesRunsUnpaused) {
  const Outcome outcome = ab_of("cuda steps_on_input", "--rounds 2");
  EXPECT_THAT(outcome.err, HasSubstr("is quicker with pauses, as if it waits for input; starting again"));
  EXPECT_THAT(outcome.err.substr(outcome.err.rfind('\n') + 1), ContainsRegex(whole_runs));
  EXPECT_EQ(report().repetitions.size(), 2);
}

TEST_F(TakingTurns, ProgramsThatDoNotBothFitRunOneAfterTheOther) {
  const std::string alone = "mkdir memory || exit 7; " + guest("cuda steps") + "; rmdir memory";
  const Outcome outcome = ab(alone, alone, "--rounds 2");
  EXPECT_THAT(outcome.err, HasSubstr("exited with status 7 in round 2; starting again"));
  EXPECT_THAT(outcome.out, HasSubstr("The programs ran one at a time"));
  EXPECT_EQ(report().repetitions.size(), 2);
}

TEST_F(TakingTurns, AProgramThatFailsByItselfFailsTheGate) {
  const Outcome outcome = ab(guest("rows"), "ROWS=x " + guest("rows") + "; exit 7", "--rounds 2");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(outcome.err.ends_with("the new command exited with status 7 in round 1\n")) << outcome.err;
}

TEST_F(TakingTurns, ACommandMayLeaveTheFolderOfARelativeTmpdir) {
  setenv("TMPDIR", ".", 1);
  ab("true", "cd /; " + guest("cuda launch"), "--rounds 1");
  unsetenv("TMPDIR");
  EXPECT_EQ(report().timeline.operations.size(), 1);
}

TEST_F(TakingTurns, OneAtATimeNeverPauses) {
  const Outcome outcome = ab_of("cuda steps", "--rounds 2 --one-at-a-time");
  EXPECT_EQ(outcome.err.size(), 48);
  EXPECT_THAT(outcome.err, ContainsRegex(whole_runs));
}

TEST_F(TakingTurns, EachRunsAsOftenAsRoundsSaysAndStartsFirstInHalfOfThem) {
  const std::string said = ab("printf a", "printf b", "--rounds 8").err;
  EXPECT_THAT(said, ContainsRegex("^(abba|baab){4}($|[^ab])"));
  std::string base_first;
  for (std::size_t round = 0; round < 8; ++round) {
    if (said.at(2 * round) == 'a') base_first += (base_first.empty() ? "" : ",") + std::to_string(round);
  }
  EXPECT_EQ(report().settings.at("base_first"), base_first);
}

TEST_F(TakingTurns, OnlyOpenBenchmarksGetFurtherRounds) {
  const auto rounds = [&](const std::string& flags) {
    EXPECT_EQ(ab_of("write_rows", "--threshold 'scattered=0.01' " + flags).status, 0);
    const gpuwork::Run run = report();
    return std::pair(run.benchmarks.at(0).repetitions.size(), run.benchmarks.at(1).repetitions.size());
  };
  EXPECT_EQ(rounds(""), std::pair(6UL, 40UL));
  EXPECT_EQ(rounds("--time-limit 1ms"), std::pair(6UL, 10UL));
  EXPECT_EQ(rounds("--rounds 7"), std::pair(7UL, 7UL));
}

TEST_F(TakingTurns, ARecordedProgramEndsWhenTheGateHasFailed) {
  const Outcome outcome = ab("STEP_MS=2 " + guest("cuda steps"), "STEP_MS=20 " + guest("cuda steps"),
                             "--threshold 'total=0.01' --one-at-a-time");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_LE(report().repetitions.size(), 8);
}

TEST_F(TakingTurns, BenchGivesFurtherProcessesOnlyToKernelsThatScatter) {
  const auto bench = [&](const std::string& flags) {
    const Outcome outcome = run_shell(shell_word(built_file("bin/gpuwork")) + " bench -q --no-telemetry -o " +
                                      shell_word(folder / "run.json") + flags + " -- " + guest("write_rows"));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return report();
  };
  const gpuwork::Run usual = bench("");
  EXPECT_EQ(usual.benchmarks.at(0).repetitions.size(), 5);
  EXPECT_GT(usual.benchmarks.at(1).repetitions.size(), 5);
  EXPECT_EQ(usual.repetitions.size(), usual.benchmarks[1].repetitions.size());
  EXPECT_EQ(bench(" --processes 5").repetitions.size(), 5);
}

TEST_F(RecordedGuest, BenchWritesItsReportToStandardOutput) {
  const Outcome outcome = run_shell(shell_word(built_file("bin/gpuwork")) +
                                    " bench -q --no-telemetry --processes 1 -o - -- " + guest("write_rows"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  write_file(folder / "run.json", outcome.out);
  EXPECT_EQ(report().benchmarks.size(), 2);
}

TEST_F(TakingTurns, TheSideThatStartsARoundLeavesEachBenchmarkFirst) {
  const std::string said =
      ab("SIDE=a TURNS=1 " + guest("leave_rows"), "SIDE=b TURNS=5 " + guest("leave_rows"), "--rounds 2").err;
  const bool base_began = report().settings.at("base_first") == "0";
  EXPECT_EQ(said.substr(0, 12), base_began ? "abababbababa" : "bababaababab");
}

TEST_F(TakingTurns, BenchmarksMeetAgainAfterOneThatOnlyASideHas) {
  const Outcome outcome = ab("SIDE=a ROWS=wyz " + guest("rows"), "SIDE=b ROWS=wxyz " + guest("rows"), "--rounds 2");
  for (const char* pattern : {"(aw bw aw bw|bw aw bw aw).*(aw bw aw bw|bw aw bw aw)",
                              "(az bz az bz|bz az bz az).*(az bz az bz|bz az bz az)"}) {
    EXPECT_THAT(outcome.err, ContainsRegex(pattern));
  }
}

}  // namespace
}  // namespace gpuwork::test
