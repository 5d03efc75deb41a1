#include <gtest/gtest.h>

#include <cmath>

#include "reports/gate/ratio.hpp"
#include "reports/model/normalize.hpp"
#include "reports/present/digest.hpp"
#include "reports/present/verdict_words.hpp"
#include "tests/reports/gate/made_runs.hpp"

namespace gpuwork::test {
namespace {

using namespace metric;

Comparison compare_rows(const MadeRow& base, const MadeRow& changed, const CompareOptions& options = {}) {
  return compare_runs(made_run({base}), made_run({changed}), options);
}

std::string first_change(const ComparedMetric& row) { return row.changes.empty() ? "" : row.changes.front().text; }

TEST(Verdict, NeedsTheWholeIntervalBeyondTheThreshold) {
  EXPECT_EQ(compare_rows({}, {}).count(Verdict::same), 4);
  EXPECT_EQ(row_of(compare_rows({}, {.kernel_ns = 100'500}), kKernel).verdict, Verdict::same);
  EXPECT_EQ(row_of(compare_rows({}, {.kernel_ns = 98'000}), kKernel).verdict, Verdict::faster);

  const Comparison slower = compare_rows({}, {.kernel_ns = 102'000});
  const ComparedMetric& row = row_of(slower, kKernel);
  EXPECT_EQ(row.verdict, Verdict::slower);
  EXPECT_EQ(row.cause, Cause::program);
  EXPECT_NEAR(row.ratio.value_or(0), 1.02, 1e-9);
  EXPECT_NEAR(row.interval.value_or(std::array{0.0, 0.0}).front(), 1.0188, 1e-4);
  EXPECT_EQ(slower.exit_code(), kExitFailed);
}

TEST(Verdict, TheRunsThatItAsksForSettleIt) {
  const MadeRow near{.kernel_ns = 101'070};
  const Comparison unclear = compare_rows({}, near);
  ASSERT_EQ(row_of(unclear, kKernel).verdict, Verdict::unclear);
  EXPECT_EQ(unclear.exit_code(), kExitOk);
  EXPECT_EQ(compare_rows({}, near, {.fail_on_unclear = true}).exit_code(), kExitFailed);
  const auto runs = static_cast<int>(row_of(unclear, kKernel).runs_needed.value_or(1));
  EXPECT_LT(runs, 20);
  EXPECT_EQ(row_of(compare_runs(made_run({{}}, runs), made_run({near}, runs)), kKernel).verdict, Verdict::slower);
}

TEST(Verdict, AVarianceThatOverflowsGivesAnEndlessInterval) {
  const std::vector<double> logs{1, 2, 3};
  EXPECT_EQ(independent_shift(logs, logs, HUGE_VAL).half_width(0.05), HUGE_VAL);
}

TEST(Verdict, OneStepOfTheTimerIsNoChange) {
  const Comparison comparison = compare_rows({.kernel_ns = 1568}, {.kernel_ns = 1600}, {.thresholds = {{"", "", 0}}});
  EXPECT_NEAR(row_of(comparison, kKernel).threshold.value_or(0), 32.0 / 1568, 1e-6);
  EXPECT_FALSE(row_of(comparison, kKernel).moved());
}

TEST(Verdict, OneProcessIsWeakAndTwoAreNoWeaker) {
  const Comparison small = compare_runs(made_run({{}}, 1), made_run({{.kernel_ns = 104'000}}, 1));
  EXPECT_EQ(row_of(small, kKernel).verdict, Verdict::unclear);
  EXPECT_TRUE(row_of(small, kKernel).weak);
  EXPECT_NE(small.notes.at(0).find("weaker"), std::string::npos);
  for (const int processes : {1, 2}) {
    const Comparison large =
        compare_runs(made_run({{}}, 1), made_run({{.kernel_ns = 115'000, .upload_ns = 600'000}}, processes));
    EXPECT_EQ(large.count(Verdict::slower), 4);
  }
}

TEST(Verdict, KernelRowsKeepTheirPowerInALargeSuite) {
  std::vector<MadeRow> rows(300);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].workload += std::to_string(i);
  const gpuwork::Run base = made_run(rows);
  rows[7].kernel_ns *= 1.02;
  const Comparison comparison = compare_runs(base, made_run(rows));
  EXPECT_EQ(comparison.count(Verdict::slower), 1);
  EXPECT_EQ(row_of(comparison, kKernel, "add7").verdict, Verdict::slower);
}

TEST(Verdict, AFasterKernelRaisesTheShareOfTransferAndPasses) {
  const Comparison comparison = compare_rows({}, {.kernel_ns = 20'000});
  EXPECT_EQ(comparison.exit_code(), kExitOk);
  EXPECT_EQ(comparison.transfer_shares.at(0).base, 0.75);
  EXPECT_EQ(comparison.transfer_shares.at(0).changed, 0.9375);
}

TEST(Verdict, WithoutATransferCostTheShareIsThatOfTheDma) {
  gpuwork::Run changed = made_run({{}});
  for (BenchmarkRepetition& repetition : changed.benchmarks[0].repetitions) repetition.metrics.erase(kTransferCost);
  EXPECT_EQ(compare_runs(made_run({{}}), changed).transfer_shares.at(0).changed, 0.75);
}

TEST(Cause, WhatTheControlsShareIsTheMachines) {
  const MadeRow loaded{.upload_ns = 420'000, .machine = 1.35};
  const Comparison comparison = compare_rows({}, loaded);
  for (const char* time : {kUpload, kTransferCost, kWall}) {
    EXPECT_EQ(row_of(comparison, time).verdict, Verdict::slower);
    EXPECT_EQ(row_of(comparison, time).cause, Cause::machine);
  }
  EXPECT_EQ(comparison.exit_code(), kExitOk);
  EXPECT_EQ(compare_rows({}, loaded, {.fail_on_machine = true}).exit_code(), kExitFailed);
  EXPECT_EQ(row_of(compare_rows({}, {.kernel_ns = 110'000, .clock = 1.1}), kKernel).cause, Cause::machine);
}

TEST(Cause, DriftExcusesOnlyWhatItCanAccountFor) {
  EXPECT_EQ(row_of(compare_rows({}, {.upload_ns = 375'000, .machine = 1.02}), kUpload).cause, Cause::program);
  EXPECT_EQ(row_of(compare_rows({}, {.upload_ns = 1'200'000, .machine = 1.3}), kUpload).cause, Cause::program);
  EXPECT_EQ(row_of(compare_rows({}, {.kernel_ns = 103'000, .machine = 1.5}), kKernel).cause, Cause::program);
}

TEST(Cause, ASlowerUploadIsCaughtOnAMachineThatDrifted) {
  EXPECT_EQ(row_of(compare_rows({}, {.upload_ns = 300'000 * 1.25 * 1.2, .machine = 1.2}), kUpload).cause,
            Cause::program);
}

TEST(Cause, TheDmaOfASmallPageableCopyDoesNotFollowTheHost) {
  const auto cause_at = [](std::int64_t bytes) {
    gpuwork::Run base = made_run({{.memory = MemoryKind::pageable, .upload_bytes = bytes}});
    gpuwork::Run changed = made_run({{.upload_ns = 375'000, .memory = MemoryKind::pageable, .upload_bytes = bytes}});
    for (BenchmarkRepetition& repetition : base.benchmarks[0].repetitions)
      repetition.controls[control::kPageableUpload] = 500'000;
    for (BenchmarkRepetition& repetition : changed.benchmarks[0].repetitions)
      repetition.controls[control::kPageableUpload] = 625'000;
    return row_of(compare_runs(base, changed), kUpload).cause;
  };
  EXPECT_EQ(cause_at(200'000), Cause::program);
  EXPECT_EQ(cause_at(64 << 20), Cause::machine);
}

TEST(Cause, AnotherGpuOfTheModelMayDifferALittle) {
  const auto verdict_at = [](double kernel_ns) {
    gpuwork::Run changed = made_run({{.kernel_ns = kernel_ns}});
    changed.devices[0].uuid = "GPU-2";
    return row_of(compare_runs(made_run({{}}), changed), kKernel).verdict;
  };
  EXPECT_EQ(verdict_at(103'000), Verdict::unclear);
  EXPECT_EQ(verdict_at(105'000), Verdict::slower);
}

TEST(Cause, WithoutControlsOnlyTurnsSettleASmallChange) {
  gpuwork::Run base = made_run({{.machine = 0}});
  gpuwork::Run changed = made_run({{.upload_ns = 345'000, .machine = 0}});
  const Comparison apart = compare_runs(base, changed);
  EXPECT_EQ(row_of(apart, kUpload).verdict, Verdict::unclear);
  EXPECT_TRUE(row_of(apart, kUpload).needs_turns);
  EXPECT_EQ(row_of(compare_runs(base, made_run({{.upload_ns = 600'000, .machine = 0}})), kUpload).verdict,
            Verdict::slower);
  base.settings["turns"] = "a";
  changed.settings["turns"] = "b";
  EXPECT_EQ(compare_runs(base, changed).exit_code(), kExitOk);
  changed.settings["turns"] = "a";
  EXPECT_EQ(row_of(compare_runs(base, changed), kUpload).cause, Cause::program);
}

TEST(Cause, AProgramCannotExcuseItselfByDisturbingTheControls) {
  EXPECT_EQ(row_of(compare_rows({}, {.upload_ns = 345'000, .machine = 0}), kUpload).cause, Cause::program);
}

TEST(Cause, AnotherTracerMakesASmallChangeUnclear) {
  gpuwork::Run changed = made_run({{.kernel_ns = 105'000, .upload_ns = 345'000}});
  changed.benchmarks[0].tracing = "serial";
  const Comparison comparison = compare_runs(made_run({{}}), changed);
  EXPECT_EQ(comparison.count(Verdict::unclear), 4);
  EXPECT_EQ(comparison.differences.at(0).what, "tracing of add");
  EXPECT_FALSE(row_of(comparison, kKernel).runs_needed) << "more runs would not settle it";
}

TEST(ExactChanges, StandBesideTheTimeTheyExplain) {
  const Comparison pageable =
      compare_rows({.machine = 0}, {.upload_ns = 414'000, .memory = MemoryKind::pageable, .machine = 0});
  EXPECT_EQ(first_change(row_of(pageable, kUpload)), "the 64 MiB buffer is now pageable");
  EXPECT_EQ(row_of(pageable, kUpload).cause, Cause::program);
  EXPECT_EQ(row_of(pageable, kWall).cause, Cause::program);
  EXPECT_EQ(first_change(row_of(pageable, kKernel)), "");

  EXPECT_EQ(first_change(row_of(compare_rows({}, {.uploads = 2}), kUpload)), "1 -> 2 copies");
  EXPECT_EQ(first_change(row_of(compare_rows({}, {.upload_bytes = 80 << 20}), kUpload)), "64 MiB -> 80 MiB");
  const auto kernel_change = [](const Work& kernel) {
    return first_change(row_of(compare_rows({}, {.kernel = kernel}), kKernel));
  };
  EXPECT_EQ(kernel_change(kernel_work("add(int*)", 32)), "grid 196 -> 32");
  EXPECT_EQ(kernel_change(kernel_work("add(int*)", 196, 64)), "registers 16 -> 64");
  EXPECT_EQ(kernel_change(kernel_work("sum(int*)")), "removed (1x)");
}

TEST(ExactChanges, FailOnlyOnRequestAndOnlyIfEveryProcessShowsThem) {
  EXPECT_EQ(compare_rows({}, {.uploads = 2}).exit_code(), kExitOk);
  EXPECT_EQ(compare_rows({}, {.uploads = 2}, {.fail_on_exact = true}).exit_code(), kExitFailed);
  gpuwork::Run varying = made_run({{.uploads = 2}});
  varying.benchmarks[0].repetitions[3].work[0].count = 1;
  EXPECT_TRUE(compare_runs(made_run({{}}), varying).exact_changes.empty());
}

TEST(Pairing, AnIgnoredParameterPairsTheNearestValues) {
  const auto spin = [](std::int64_t cycles) {
    return MadeRow{.params = {{"cycles", cycles}}, .kernel_ns = static_cast<double>(cycles)};
  };
  const gpuwork::Run base = made_run({spin(20'000), spin(50'000), spin(1'000'000)});
  const gpuwork::Run changed = made_run({spin(1'020'000), spin(50'000), spin(20'020)});
  EXPECT_EQ(compare_runs(base, changed).exit_code(), kExitCannotJudge);
  const Comparison comparison = compare_runs(base, changed, {.ignored_params = {"cycles"}});
  const ComparedMetric& row = row_of(comparison, kKernel, "add/cycles:1020000");
  EXPECT_EQ(row.base_name, "add/cycles:1000000");
  EXPECT_EQ(first_change(row), "cycles 1000000 -> 1020000");
  EXPECT_EQ(comparison.count(Verdict::slower), 1);
  EXPECT_TRUE(comparison.obstacles.empty());
  EXPECT_EQ(refusal_of([&] { compare_runs(base, changed, {.ignored_params = {"cycle"}}); }),
            "--ignore-param: no row has a parameter 'cycle'; did you mean 'cycles'?");
}

TEST(Thresholds, TheMostSpecificRuleWins) {
  const std::vector rules{parse_threshold("copy/*@wall_ns=20"), parse_threshold("copy/n:4[a]*=7%"),
                          parse_threshold("wall_ns=10"), parse_threshold("2.5")};
  EXPECT_EQ(threshold_for(rules, "copy/n:4[a]", kWall), 0.2);
  EXPECT_EQ(threshold_for(rules, "copy/n:4[a]", kKernel), 0.07);
  EXPECT_EQ(threshold_for(rules, "add", kWall), 0.1);
  EXPECT_EQ(threshold_for(rules, "add", kKernel), 0.025);
  for (const char* bad : {"", "-1", "nan", "2x", "wall_ns="}) EXPECT_THROW(parse_threshold(bad), InputError) << bad;
  EXPECT_EQ(compare_rows({}, {.kernel_ns = 102'000}, {.thresholds = {parse_threshold("3")}}).exit_code(), kExitOk);
}

TEST(Thresholds, OneThatAppliesToNothingIsNamedWithTheNearestThatWould) {
  const MadeRow row{.workload = "saxpy", .params = {{"n", 8}}};
  const auto compare_with = [&](const char* text) {
    return compare_rows(row, row, {.thresholds = {parse_threshold(text)}});
  };
  for (const auto& [text, nearest] : std::vector<std::array<const char*, 2>>{{"kernel=5", "kernel_ns"},
                                                                             {"saxpy/*@wall=5", "saxpy/*@wall_ns"},
                                                                             {"saxpy=5", "saxpy/*"},
                                                                             {"saxyp/*@wall_ns=5", "saxpy/*"}}) {
    const std::string message = refusal_of([&, rule = text] { compare_with(rule); });
    EXPECT_TRUE(message.ends_with(std::string("; did you mean '") + nearest + "'?")) << message;
  }
  EXPECT_EQ(refusal_of([&] { compare_with("gemm=5"); }), "--threshold: 'gemm' is no metric and matches no row's name");
  EXPECT_EQ(compare_with("memset_ns=5").notes.at(0), "--threshold has no effect on memset_ns, which no row has.");
  EXPECT_TRUE(compare_with("saxpy/*@wall_ns=5").notes.empty());
}

TEST(Gate, NotesAnAcceptedPatternThatMatchesNothingAndTheWarningsOfTheRuns) {
  gpuwork::Run base = made_run({{}});
  gpuwork::Run changed = made_run({{.kernel_ns = 110'000}});
  base.warnings = {"One.", "Two."};
  changed.warnings = {"Two.", "Three."};
  const Comparison comparison = compare_runs(base, changed, {.accepted = {"adf"}});
  EXPECT_EQ(comparison.exit_code(), kExitFailed);
  EXPECT_EQ(comparison.notes, (std::vector<std::string>{"--accept 'adf' matches no row; did you mean 'add'?",
                                                        "Base: One.", "Both sides: Two.", "New: Three."}));
}

TEST(Gate, AnAcceptedSlowdownOrRemovalPasses) {
  const Comparison comparison = compare_runs(made_run({{}, {.workload = "old"}}), made_run({{.kernel_ns = 110'000}}),
                                             {.accepted = {"a*", "old"}});
  EXPECT_EQ(comparison.exit_code(), kExitOk);
  EXPECT_TRUE(row_of(comparison, kKernel).accepted);
  EXPECT_EQ(row_of(comparison, kKernel).verdict, Verdict::slower);
}

TEST(Gate, NeverPassesSilently) {
  const gpuwork::Run base = made_run({{}});
  const auto exit_after = [&](auto&& edit, double kernel_ns = 100'000) {
    gpuwork::Run changed = made_run({{.kernel_ns = kernel_ns}});
    edit(changed);
    return compare_runs(base, changed).exit_code();
  };
  EXPECT_EQ(exit_after([](auto& run) { run.devices[0].name = "NVIDIA A100"; }, 200'000), kExitCannotJudge);
  EXPECT_EQ(exit_after([](auto& run) { run.loss["dropped"] = 1; }), kExitCannotJudge);
  EXPECT_EQ(exit_after([](auto& run) { run.loss["dropped"] = 1; }, 200'000), kExitFailed);
  EXPECT_EQ(exit_after([](auto& run) { run.benchmarks[0].name = "other"; }), kExitCannotJudge);
  EXPECT_EQ(exit_after([](auto& run) { run.benchmarks.clear(); }), kExitCannotJudge);
  EXPECT_EQ(exit_after([](auto& run) { run.benchmarks[0].repetitions.clear(); }), kExitCannotJudge);
  EXPECT_EQ(exit_after([](auto& run) { run.benchmarks[0].cache = "cold"; }, 200'000), kExitCannotJudge);
  EXPECT_EQ(exit_after([](auto& run) { run.benchmarks[0].verified = false; }), kExitFailed);
  EXPECT_EQ(exit_after([](auto& run) { run.benchmarks[0].error = "out of memory"; }), kExitFailed);
  EXPECT_EQ(compare_runs(made_run({{}, {.workload = "gone"}}), base).exit_code(), kExitCannotJudge);
  EXPECT_EQ(compare_runs(base, made_run({{}, {.workload = "more"}})).exit_code(), kExitOk);

  const Comparison zero = compare_rows({.kernel_ns = 0}, {}, {.thresholds = {parse_threshold("wall_ns=50")}});
  EXPECT_EQ(zero.exit_code(), kExitCannotJudge);
  EXPECT_FALSE(row_of(zero, kKernel).ratio);
}

TEST(Gate, PhasesHaveVerdictsOfTheirOwn) {
  const auto with_fill = [](double fill_ns) {
    gpuwork::Run run = made_run({{}});
    for (BenchmarkRepetition& repetition : run.benchmarks[0].repetitions) {
      repetition.phases = {{"fill", false, {{kWall, make_series({fill_ns + repetition.repetition})}}}};
    }
    return run;
  };
  EXPECT_EQ(row_of(compare_runs(with_fill(1e6), with_fill(3e6)), kWall, "add/phase:fill").verdict, Verdict::slower);
  EXPECT_EQ(row_of(compare_runs(with_fill(1e6), with_fill(1.15e6)), kWall, "add/phase:fill").verdict, Verdict::unclear);
}

TEST(Headline, CountsWhatCameWentOrFailedOnceAndTheMachineApart) {
  gpuwork::Run more = made_run({{}, {.workload = "more"}});
  for (BenchmarkRepetition& repetition : more.benchmarks[1].repetitions) {
    repetition.phases = {{"fill", false, {{kWall, make_series({1e6})}}}};
  }
  const gpuwork::Run base = made_run({{}});
  EXPECT_EQ(headline(compare_runs(base, base)), "Passed: no change found; 4 same.");
  EXPECT_EQ(compare_runs(base, more).count(Verdict::added), 5);
  EXPECT_EQ(headline(compare_runs(base, more)), "Passed: 4 same; 1 benchmark added.");
  EXPECT_EQ(headline(compare_runs(more, base)), "Cannot judge: 4 same; 1 benchmark removed.");
  gpuwork::Run unfilled = more;
  for (BenchmarkRepetition& repetition : unfilled.benchmarks[1].repetitions) {
    repetition.phases.clear();
    repetition.metrics.erase(kUpload);
  }
  EXPECT_EQ(headline(compare_runs(unfilled, more)), "Passed: 7 same; 1 phase added, 1 row added.");
  more.benchmarks[1].verified = false;
  EXPECT_EQ(headline(compare_runs(base, more)), "Failed: 1 benchmark failed; 4 same.");
  EXPECT_EQ(headline(compare_rows({}, {.upload_ns = 420'000, .machine = 1.35})), "Passed: 3 slower (machine), 1 same.");
}

TEST(Digest, ListsWhatMovedOrMayHaveAndCountsTheRest) {
  std::vector<MadeRow> rows(20);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].workload += std::to_string(i);
  gpuwork::Run base = made_run(rows);
  base.benchmarks[1].repetitions[0].metrics[kKernel].median *= 1.03;
  rows[3].kernel_ns *= 1.01;
  rows[7].kernel_ns *= 1.02;
  const Comparison comparison = compare_runs(base, made_run(rows));
  const ComparedMetric& noisy = row_of(comparison, kKernel, "add1");
  const ComparedMetric& hinted = row_of(comparison, kKernel, "add3");
  const ComparedMetric& slower = row_of(comparison, kKernel, "add7");
  ASSERT_TRUE(noisy.verdict == Verdict::unclear && hinted.verdict == Verdict::unclear);
  const Digest digest = digest_of(comparison, 40);
  EXPECT_EQ(digest.notable, (MetricList{&hinted, &slower}));
  ASSERT_EQ(digest.rest.size(), 4);
  EXPECT_EQ(digest.rest[0].metric, kKernel);
  EXPECT_EQ(digest.rest[0].counts, (std::array<std::int64_t, 6>{0, 0, 17, 1, 0, 0}));
  EXPECT_EQ(digest.rest[0].worst_unclear, noisy.interval->back());
  EXPECT_EQ(digest_of(comparison, 1).notable, MetricList{&slower});
  EXPECT_TRUE(digest_of(comparison, 80).rest.empty());
}

/// Each of three runs launches the kernels twice in a range "step", which lies in another of that name.
gpuwork::Run made_recording(const std::vector<std::pair<std::string, Ns>>& kernels) {
  gpuwork::Run run{.source = "record", .devices = {{.name = "NVIDIA H100"}}};
  Timeline& timeline = run.timeline;
  timeline.names = {"step", "cudaLaunchKernel"};
  for (const auto& [name, time_ns] : kernels) timeline.works.push_back(kernel_work(name));
  for (Index i = 0; i < 3; ++i) {
    Ns now = i * Ns{100'000'000};
    run.repetitions.push_back({now, 50'000'000, 0});
    run.processes.push_back({.pid = i, .repetition = i});
    timeline.threads.push_back({.process = i});
    timeline.streams.push_back({.process = i, .device = 0});
    timeline.ranges.add({now, 20'000'000, 0, kNone, i});
    timeline.ranges.add({now, 10'000'000, 0, kNone, i});
    for (Index launch = 0; launch < 2 * std::ssize(kernels); ++launch) {
      const Index call = timeline.calls.add({++now, 1, 1, i});
      timeline.operations.add({now, kernels[launch / 2].second + i, launch / 2, i, kNone, call});
      now += 1'000'000;
    }
  }
  normalize(timeline);
  return run;
}

TEST(Recorded, IsComparedInTotalByRangeAndByKernelLargestFirst) {
  const gpuwork::Run base = made_recording({{"a()", 10'000}, {"b()", 100'000}, {"c()", 5'000}});
  const Comparison comparison = compare_runs(base, made_recording({{"a()", 10'000}, {"b()", 150'000}, {"d()", 7'000}}));
  std::vector<std::string> names;
  for (const ComparedMetric& row : comparison.rows) {
    if (row.metric == kKernel) names.push_back(row.name + " " + std::string(name_of(row.verdict)));
  }
  EXPECT_EQ(names, (std::vector<std::string>{"total slower", "step slower", "b() slower", "d() added", "c() removed",
                                             "a() same"}));
  EXPECT_NEAR(row_of(comparison, kKernel, "step").base_ns.value_or(0), 230'006, 1);
  EXPECT_NEAR(row_of(comparison, kWall, "step").base_ns.value_or(0), 20'000'000, 1);
  EXPECT_EQ(row_of(comparison, kKernel, "total").base_runs, 3);
  EXPECT_TRUE(comparison.obstacles.empty());
}

TEST(Recorded, AShortOrForeignRunIsNotJudged) {
  const gpuwork::Run whole = made_recording({{"a()", 10'000}});
  gpuwork::Run cut = made_recording({{"a()", 5'000}});
  cut.loss["dropped"] = 9;
  EXPECT_EQ(compare_runs(cut, whole).exit_code(), kExitCannotJudge);
  EXPECT_EQ(compare_runs(whole, made_recording({{"z()", 10'000}})).exit_code(), kExitCannotJudge);
  EXPECT_EQ(compare_runs(whole, made_run({{}})).exit_code(), kExitCannotJudge);
  gpuwork::Run crashed = whole;
  crashed.repetitions[1].exit_status = 139;
  EXPECT_EQ(compare_runs(whole, crashed).exit_code(), kExitFailed);
  EXPECT_EQ(compare_runs(crashed, whole).exit_code(), kExitCannotJudge);
}

}  // namespace
}  // namespace gpuwork::test
