// `gpuwork watch` on programs whose CUPTI is the stand-in.
#include <fmt/core.h>

#include "reports/journal/loss.hpp"
#include "reports/journal/read.hpp"
#include "reports/summary/summary.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

class Watch : public RecordedGuest {
 protected:
  Outcome watch(const std::string& flags, const std::string& command, const std::string& prefix = "") {
    return run_under("watch -o job " + flags, command, prefix);
  }
  Summary shown(const std::string& name = "job") { return summarize(load_run(folder / name)); }
  JobTotals totals() { return shown().whole_job.value_or(JobTotals()); }
  bool has_line(const std::string& file, const std::string& line) {
    return read_file(folder / file).find("\n" + line + "\n") != std::string::npos;
  }
};

TEST_F(Watch, CountsAllButKeepsOnlyTheLastSecondsAndTheSlowStep) {
  const Outcome outcome = watch("--keep 1s", guest("cuda many_steps _exit"));
  EXPECT_EQ(outcome.status, 5);
  const Summary summary = shown();
  EXPECT_TRUE(summary.complete) << outcome.err;
  EXPECT_EQ(totals().kernel_count, 2000);
  EXPECT_EQ(totals().kernels.at("forward").count, 1000);
  EXPECT_GT(totals().idle_ns, 3'000'000'000);
  EXPECT_NEAR(totals().step_count, 999, 10);
  EXPECT_LT(summary.devices.at(0).kernel_count, 2000);
  EXPECT_LE(journal_files(folder / "job/watch.journal").size(), 7);
  EXPECT_TRUE(has_line("job/metrics.prom", "gpuwork_kernel_launches_total 2000"));

  write_file(folder / "b.json", R"({"budgets": [{"name": "total", "metric": "kernel_ns", "max": "19us"}]})");
  EXPECT_NE(run_gpuwork({"check", folder / "job", "--budget", folder / "b.json"}).out.find("older_work"),
            std::string::npos);

  Ns longest = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder / "job")) {
    if (!file.path().filename().native().starts_with("slow-")) continue;
    const Summary slow = summarize(load_run(file));
    longest = std::max(longest, slow.slow_step.value_or(SlowStepSummary()).idle_ns);
    EXPECT_LE(slow.devices.at(0).kernel_count, 16);
  }
  EXPECT_GT(longest, 1'000'000'000);
  EXPECT_TRUE(says(outcome, "In it, the GPU was idle for 1.")) << outcome.err;
  EXPECT_FALSE(says(outcome, "Stuck"));
}

TEST_F(Watch, NamesStuckWorkAndThenItsEnd) {
  const Outcome outcome = watch("--stuck 1s", guest("cuda hang"), "RANK=3 WORLD_SIZE=4");
  EXPECT_TRUE(says(outcome, "Stuck: kernel spin on stream 0 of rank 3 had not ended after 1.")) << outcome.err;
  EXPECT_TRUE(says(outcome, "Behind it: 1 operation, first after."));
  EXPECT_TRUE(says(outcome, "No longer stuck: kernel spin"));
  EXPECT_FALSE(shown("while_stuck/stuck-1.rank3.json").stuck.at(0).hang.ended_ns);
  EXPECT_TRUE(shown("job/stuck-1.rank3.json").stuck.at(0).hang.ended_ns);
  EXPECT_TRUE(has_line("job/metrics.rank3.prom", R"(gpuwork_stuck{rank="3"} 0)"));
  EXPECT_EQ(totals().stuck_count, 1);
  EXPECT_EQ(totals().loss, (std::map<std::string, std::int64_t>{{loss::kUnfinishedRecords, 1}}));
  EXPECT_GT(totals().kernels.at("spin").total_ns, 1'000'000'000);
}

TEST_F(Watch, AJobThatOnlySleepsIsNotStuck) {
  const Outcome outcome = watch("-q --stuck 1s", guest("cuda launch nap nap nap nap nap launch"));
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(shown().stuck.empty());
}

TEST_F(Watch, TheFolderOpensWhileTheJobRunsAndAfterAKill) {
  const std::string show = shell_word(built_file("bin/gpuwork")) + " show job --format csv";
  const Outcome outcome = watch("", "sh -c " + shell_word(guest("cuda launch nap kill") + "; " + show));
  EXPECT_NE(outcome.out.find("kernel,1,"), std::string::npos) << outcome.out << outcome.err;
  EXPECT_TRUE(totals().loss.contains(loss::kUnfinishedProcesses));

  std::filesystem::remove_all(folder / "job");
  watch("", guest("cuda launch nap kill_recorder kill"));
  EXPECT_EQ(shown().devices.at(0).kernel_count, 1);
  EXPECT_FALSE(shown().complete);
}

TEST_F(Watch, RanksShareAFolderButNoTwoJobsDo) {
  for (const int rank : {0, 1}) watch("", guest("cuda launch"), fmt::format("RANK={} WORLD_SIZE=2", rank));
  EXPECT_EQ(totals().kernel_count, 2);
  EXPECT_EQ(shown().repetitions, 1);
  const Outcome again = watch("", "touch started", "RANK=1 WORLD_SIZE=2");
  EXPECT_EQ(again.status, 2);
  EXPECT_TRUE(says(again, "holds another job's record"));
  EXPECT_FALSE(std::filesystem::exists(folder / "started"));
}

TEST_F(Watch, EachRankUnderOneSupervisorHasItsLabel) {
  const Outcome outcome =
      watch("--label run=x --label rank=9",
            "sh -c " + shell_word("for r in 0 1; do RANK=$r WORLD_SIZE=2 " + guest("cuda launch") + "; done"));
  EXPECT_TRUE(says(outcome, "The metrics lack the label 'rank'"));
  EXPECT_TRUE(has_line("job/metrics.prom", R"(gpuwork_kernel_launches_total{run="x",rank="1"} 1)"));
  EXPECT_TRUE(has_line("job/metrics.prom", R"(gpuwork_kernel_launches_total{run="x",rank="0"} 1)"));
}

TEST_F(Watch, UnderACostItTracesAPartAndSaysWhatItMisses) {
  const Outcome outcome = watch("--cost 0.01", guest("cuda many_steps"));
  EXPECT_TRUE(says(outcome, "a slow step or a hang that begins in it is missed"));
  EXPECT_GT(totals().kernel_count, 0);
  EXPECT_LT(totals().kernel_count, 2000);
  EXPECT_NE(run_gpuwork({"show", folder / "job"}).out.find("only in part"), std::string::npos);
}

TEST_F(Watch, SaysWhileTheJobRunsThatItsCostAllowsNoSecondWindow) {
  const std::string stop = " 2>&1 | { grep -m 1 'Tracing stayed off' && touch stop; cat; }";
  watch("--cost 3", guest("cuda nap busy") + stop);
  const gpuwork::Run run = load_run(folder / "job");
  EXPECT_EQ(run.timeline.windows.size(), 1);
  const Outcome last_traced =
      run_shell("awk '/^gpuwork_last_traced/ { print $2 }' " + shell_word(folder / "job/metrics.prom"));
  EXPECT_NEAR(std::stod(last_traced.out) * 1e9, run.start_unix_ns.value_or(0) + run.timeline.windows.at(0).end_ns, 1e6);
  EXPECT_LT(totals().watched_ns, 55'000'000'000);
  const Outcome shown = run_gpuwork({"show", folder / "job"});
  EXPECT_TRUE(says(shown, "To trace it, leave --cost out, or raise it to"));
  EXPECT_NE(shown.out.find("Nothing was traced after the first"), std::string::npos) << shown.out;
}

TEST_F(Watch, AFolderOpensGzippedOrWithDamagedTotals) {
  watch("--step none", guest("cuda launch"));
  write_file(folder / "job/slow-1.json", "{");
  run_shell("gzip -r " + shell_word(folder / "job"));
  EXPECT_EQ(totals().kernel_count, 1);
  write_file(folder / "job/watch.journal/totals.json", "{");
  EXPECT_EQ(shown().devices.at(0).kernel_count, 1);
  EXPECT_TRUE(shown().warnings.at(0).starts_with("The totals of the whole job are missing"));
}

TEST_F(Watch, FaultsAreWarnedOfAndChangeNoStatus) {
  EXPECT_TRUE(says(watch("--step none", guest("cuda launch")), "No ranges called 'none'"));
  std::filesystem::remove_all(folder / "job");
  EXPECT_EQ(watch("", "sh -c 'rm -r job; exit 7'").status, 7);
  EXPECT_EQ(watch("", guest("cuda limit_files launch_many nap")).status, 0);
  EXPECT_TRUE(totals().loss.contains(loss::kWriteFailures));
}

TEST_F(Watch, RefusesOptionsThatCannotWork) {
  for (const char* flags : {"--keep 0", "--keep 1h", "--stuck 1ms", "--cost 0", "--cost nan", "--cost 1 --graphs graph",
                            "--cost 1 --graphs sample"})
    EXPECT_EQ(watch(flags, "true").status, 2) << flags;
  EXPECT_FALSE(std::filesystem::exists(folder / "job"));
}

}  // namespace
}  // namespace gpuwork::test
