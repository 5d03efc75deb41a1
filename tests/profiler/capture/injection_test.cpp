// `gpuwork record` from end to end, on a program whose CUPTI is the stand-in.
#include <cupti_version.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "reports/journal/loss.hpp"
#include "reports/summary/summary.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

using Injection = RecordedGuest;

TEST_F(Injection, InputOutputAndStatusPassThrough) {
  const Outcome outcome = record("sh -c 'cat; exit 7'", "echo text |");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "text\n");
  EXPECT_TRUE(says(outcome, "never used CUDA"));
  EXPECT_TRUE(report().complete());
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_F(Injection, TheProgramsArgumentsAreItsOwn) {
  EXPECT_EQ(record("printf '%s|' '[1,2]' '' -o -- '{}' ++ show").out, "[1,2]||-o|--|{}|++|show|");
  write_file(folder / "model", "precious");
  const Outcome outcome = run_gpuwork({"record", "true", "-o", folder / "model"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(says(outcome, "after --"));
  EXPECT_EQ(read_file(folder / "model"), "precious");
}

TEST_F(Injection, AMissingProgramLeavesNothing) {
  const Outcome outcome = record("./nothing");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(says(outcome, "cannot run './nothing'"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(Injection, ARangeMayPrecedeCudaAndHoldAnyBytes) {
  EXPECT_EQ(record(guest("push cuda close_files launch")).status, 0);
  const auto summary = nlohmann::json::parse(read_file(folder / "run.json"))["summary"];
  EXPECT_EQ(summary["ranges"][0]["name"], "step \"1\"\\\n\uFFFD<script>");
  EXPECT_EQ(summary["ranges"][0]["kernel_count"], 1);
  EXPECT_EQ(summary["complete"], true);
}

TEST_F(Injection, ServesEveryFormOfNvtx) {
  EXPECT_EQ(record(guest("cuda annotate")).status, 0);
  const gpuwork::Run run = report();
  std::map<std::string, std::int64_t> kernels;
  for (const RangeSummary& range : summarize(run).ranges) {
    if (range.kernel_count > 0) kernels[range.name + "@" + range.domain] = range.kernel_count;
  }
  EXPECT_EQ(kernels, (decltype(kernels){{"wide é@", 1}, {"registered@library", 2}, {"across@", 1}}));
  EXPECT_EQ(run.timeline.ranges.scope.back(), RangeScope::instant);
  const Thread& thread = run.timeline.threads.at(run.timeline.ranges.thread[0]);
  EXPECT_EQ(thread.name, "trainer");
  EXPECT_GT(thread.cpu_ns, 0);
}

TEST_F(Injection, ChildrenThatNeverUseTheGpuLeaveTheRecordWhole) {
  EXPECT_EQ(record(guest("cuda launch fork launch")).status, 0);
  EXPECT_EQ(report().timeline.operations.size(), 2);
  EXPECT_TRUE(report().complete());
}

TEST_F(Injection, AKillLosesOnlyTheTail) {
  const Outcome outcome = record(guest("cuda push launch_many nap kill"));
  EXPECT_EQ(outcome.status, 137);
  EXPECT_TRUE(says(outcome, "may be missing"));
  EXPECT_EQ(summarize(report()).ranges.at(0).kernel_count, 5000);
  EXPECT_FALSE(report().complete());
}

TEST_F(Injection, SigtermReachesTheProgramAndStillGivesAReport) {
  EXPECT_EQ(record(guest("cuda launch pause"), "timeout --foreground --preserve-status 2").status, 143);
  EXPECT_EQ(report().timeline.operations.size(), 1);
}

TEST_F(Injection, TheProgramOutlivesAKilledRecorderAndExportRecoversTheRun) {
  EXPECT_TRUE(says(record(guest("cuda launch kill_recorder nap launch") + " | cat", "", "--label a=b"),
                   "run.json.journal' --format json"));
  ASSERT_EQ(run_gpuwork({"export", folder / "run.json.journal", "--format", "json", "-o", folder / "run.json"}).status,
            0);
  EXPECT_EQ(report().timeline.operations.size(), 2);
  EXPECT_EQ(report().labels.at("a"), "b");

  EXPECT_TRUE(says(record("true"), "from another run"));
  EXPECT_TRUE(std::filesystem::exists(folder / "run.json.journal"));
}

TEST_F(Injection, AFailedWriteDoesNotEndTheProgram) {
  EXPECT_EQ(record(guest("limit_files cuda launch nap launch_many nap")).status, 0);
  EXPECT_EQ(report().timeline.operations.size(), 1);
  EXPECT_TRUE(report().loss.contains(loss::kWriteFailures));
}

TEST_F(Injection, NeverAnEmptyReportWithoutAReason) {
  const auto expect = [&](const std::string& command, int status, const char* reason) {
    const Outcome outcome = record(command);
    EXPECT_EQ(outcome.status, status) << command;
    EXPECT_TRUE(says(outcome, reason)) << outcome.err;
  };
  expect(guest("cuda taken launch"), 4, "torch.profiler");
  expect(guest("occupied cuda_only"), 4, "Nsight");
  expect("env STAND_IN_VERSION=990000 " + guest("cuda_only"), 4, "CUPTI 99.0.0 does not fit");
  expect("env GPUWORK_CUPTI=./none.so " + guest("cuda_only"), 4, "CUPTI was not found");
  expect(guest("cuda"), 0, "launched no kernel");
  EXPECT_TRUE(says(record(guest("cuda launch"), "", "--range typo"), "window"));
}

TEST_F(Injection, OneBuildRecordsWithEveryCuptiFrom12Point9) {
  for (const std::string version : {"27", "28", "130001", "130200"}) {
    EXPECT_EQ(record(guest("cuda launch"), "STAND_IN_VERSION=" + version, "--no-calibration").status, 0) << version;
    EXPECT_EQ(report().timeline.operations.size(), 1) << version;
  }
  EXPECT_TRUE(says(record(guest("occupied cuda_only"), "STAND_IN_VERSION=28"), "such as Nsight"));
  const Outcome old = record(guest("cuda_only"), "STAND_IN_VERSION=26");
  EXPECT_EQ(old.status, 4);
  EXPECT_TRUE(says(old, "libstand_in_cupti.so is a CUPTI older than 12.9")) << old.err;
}

TEST_F(Injection, TheFirstCuptiOfCuda13WorksButIsWarnedOf) {
  const Outcome outcome = record(guest("cuda launch"), "STAND_IN_VERSION=130000", "--no-calibration");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(says(outcome, "CUPTI 13.0.48 can hang")) << outcome.err;
  EXPECT_TRUE(report().complete());
  EXPECT_FALSE(says(record(guest("cuda launch"), "STAND_IN_VERSION=130001", "--no-calibration"), "CUPTI"));
}

TEST_F(Injection, RanksGetTheirOwnFilesAndNoOtherVariables) {
  for (const char* rank : {"0", "1"}) {
    record(guest("cuda launch"), std::string("TOKEN=hidden OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=") + rank);
  }
  EXPECT_EQ(read_file(folder / "run.rank1.json").find("hidden"), std::string::npos);
  const Summary summary = summarize(load_run(folder.path()));
  EXPECT_EQ(summary.repetitions, 1);
  EXPECT_EQ(summary.devices.at(0).kernel_count, 2);
  EXPECT_EQ(summary.clocks.value_or(ClockAgreement{}).error_ns, 0);
}

TEST_F(Injection, RepeatsAreRepetitions) {
  EXPECT_EQ(record(guest("cuda launch"), "", "--repeat 3").status, 0);
  EXPECT_EQ(report().repetitions.size(), 3);
  EXPECT_EQ(report().processes.at(2).repetition, 2);
}

}  // namespace
}  // namespace gpuwork::test
