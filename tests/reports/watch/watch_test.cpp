// The analyses behind `gpuwork watch`, on built timelines.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <functional>

#include "reports/base/error.hpp"
#include "reports/gate/budget_check.hpp"
#include "reports/gate/comparison.hpp"
#include "reports/model/filter.hpp"
#include "reports/model/normalize.hpp"
#include "reports/model/table.hpp"
#include "reports/present/watch_text.hpp"
#include "reports/watch/prometheus.hpp"
#include "reports/watch/running_totals.hpp"
#include "reports/watch/step_history.hpp"
#include "tests/support/files.hpp"
#include "tests/support/made_runs.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork::test {
namespace {

constexpr Ns kMs = 1'000'000;

struct StepPlan {
  Ns pause_ns = 0, backward_ns = 2 * kMs;
  bool saves = false;
};

/// The steps in [first, end) of a job whose steps take 4 ms, but for what `plan` says.
gpuwork::Run stretch_of(int first, int end, const std::function<StepPlan(int)>& plan) {
  gpuwork::Run run = blank_recording();
  Ns time = 0;
  for (int step = 0; step < end; ++step) {
    const auto add = [&](const char* name, Ns ns) {
      if (step >= first) add_launched(run, {.name = name}, time, time + 5000, ns - 10'000);
      time += ns;
    };
    const StepPlan own = plan(step);
    time += own.pause_ns;
    add("forward", kMs);
    add("backward", own.backward_ns);
    if (own.saves) add("save", 50 * kMs);
    add("update", kMs);
  }
  normalize(run.timeline);
  return run;
}

/// What is said of the slow ones among 2,000 steps, which come in stretches that overlap.
std::vector<std::string> slow_steps_of(const std::function<StepPlan(int)>& plan) {
  StepHistory history;
  std::vector<std::string> texts;
  for (int end = 250; end <= 2000; end += 250) {
    const gpuwork::Run stretch = stretch_of(end - 300, end, plan);
    for (const SlowStep& slow : history.add(stretch, {}, end == 2000)) {
      const gpuwork::Run report = report_of(stretch, slow);
      texts.push_back(slow_step_text(report, summarize(report).slow_step.value_or(SlowStepSummary())));
    }
  }
  EXPECT_NEAR(history.totals().step_count, 1999, 2);
  return texts;
}

TEST(SlowSteps, AreFoundOnceWhereverTheyLieAndSayWhatDiffered) {
  for (const int at : {100, 247, 249, 250, 1234, 1999}) {
    EXPECT_EQ(
        slow_steps_of([&](int step) { return StepPlan{.backward_ns = (step == at ? 80 : 2) * kMs}; }),
        std::vector<std::string>{"Slow step: it took 82.0 ms, and a usual one 4.00 ms. In it, kernel backward took "
                                 "80.0 ms, against 1.99 ms."})
        << at;
  }
  const auto saving = slow_steps_of([](int step) { return StepPlan{.saves = step == 700}; });
  ASSERT_EQ(saving.size(), 1);
  EXPECT_TRUE(saving[0].ends_with("kernel save took 50.0 ms, and does not run in the usual step.")) << saving[0];
  const auto pausing = slow_steps_of([](int step) { return StepPlan{step == 700 ? 90 * kMs : 0}; });
  ASSERT_EQ(pausing.size(), 1);
  EXPECT_NE(pausing[0].find("the GPU was idle for 90.0 ms"), std::string::npos) << pausing[0];
}

TEST(SlowSteps, WarmUpJitterAndWhatRecursOftenAreNone) {
  EXPECT_TRUE(slow_steps_of([](int step) { return StepPlan{step < 3 ? 900 * kMs : 0}; }).empty());
  EXPECT_TRUE(slow_steps_of([](int step) { return StepPlan{step % 10 == 0 ? 40 * kMs : 0}; }).empty());
  EXPECT_TRUE(slow_steps_of([](int step) { return StepPlan{step % 97 == 0 ? 8 * kMs : 0}; }).empty());
}

TEST(SlowSteps, AHoleInTheJournalIsNone) {
  gpuwork::Run stretch = stretch_of(0, 200, [](int step) { return StepPlan{step == 100 ? 90 * kMs : 0}; });
  EXPECT_EQ(StepHistory().add(stretch, {}, true).size(), 1);
  stretch.loss = {{"write_failures", 1}};
  EXPECT_TRUE(StepHistory().add(stretch, {}, true).empty());
}

TEST(RunningTotals, OfSegmentsAreThoseOfTheWholeRun) {
  const auto plan = [](int step) { return StepPlan{step % 7 * kMs}; };
  RunningTotals running(true);
  for (int end = 10; end <= 100; end += 10) running.add(stretch_of(end - 10, end, plan));
  const DeviceSummary whole = summarize(stretch_of(0, 100, plan)).devices.at(0);
  const JobTotals totals = running.totals();
  EXPECT_EQ(totals.kernel_count, 300);
  EXPECT_EQ(totals.compute_ns, whole.split_ns.compute);
  EXPECT_EQ(totals.idle_ns, whole.split_ns.idle);
}

TEST(RunningTotals, TimeBetweenSegmentsIsIdleUntilTheWindowCloses) {
  RunningTotals running(false);
  const auto add = [&](Interval window, std::optional<Ns> work_ms) {
    gpuwork::Run segment = blank_recording();
    segment.timeline.windows = {{0, window.start * kMs, window.end * kMs}};
    if (work_ms) add_launched(segment, {.name = "step"}, *work_ms * kMs, *work_ms * kMs, kMs);
    normalize(segment.timeline);
    running.add(segment);
    return running.totals().idle_ns / kMs;
  };
  EXPECT_EQ(add({0, 1000}, 499), 0);
  EXPECT_EQ(add({1000, 2000}, std::nullopt), 0);
  EXPECT_EQ(add({2000, 2100}, 1999), 1499);
  EXPECT_EQ(add({9000, 10'000}, 9010), 1499 + 100);
}

TEST(RunningTotals, NamesWithoutEndTakeBoundedRoomAndLoseNothing) {
  JobTotals totals;
  for (int i = 0; i < 5000; ++i) totals.merge({.kernels = {{std::to_string(i), {1, 1}}, {"large", {1, 10}}}});
  EXPECT_LE(totals.kernels.size(), JobTotals::kMostKernels);
  EXPECT_EQ(totals.kernels.at("large"), (KernelSum{5000, 50'000}));
  std::int64_t count = 0;
  for (const auto& [name, sum] : totals.kernels) count += sum.count;
  EXPECT_EQ(count, 10'000);
}

/// Replays of a graph of two kernels. Those that are traced by node take three times as long.
gpuwork::Run sampled_replays(int first, int end) {
  gpuwork::Run run = blank_recording();
  Ns time = first * kMs;
  for (int replay = first; replay < end; ++replay) {
    if (replay % 61 != 1) {
      add_launched(run, {.kind = WorkKind::graph, .name = "graph", .sampled_graph = 1}, time, time + 5000, 400'000);
      time += 500'000;
      continue;
    }
    add_launched(run, {.name = "large", .in_graph = true, .sampled_graph = 1}, time, time + 5000, 300'000);
    run.timeline.operations.add({time + kMs, 100'000, static_cast<Index>(run.timeline.works.size()), 0, kNone,
                                 run.timeline.operations.call.back()});
    run.timeline.works.push_back({.name = "small", .in_graph = true, .sampled_graph = 1});
    time += 1'500'000;
  }
  normalize(run.timeline);
  return run;
}

TEST(SampledGraphs, KernelsAreScaledAndStepsAreThoseTracedWhole) {
  const Summary summary = summarize(sampled_replays(0, 200));
  ASSERT_EQ(summary.kernels.size(), 2);
  EXPECT_TRUE(summary.kernels[0].scaled);
  EXPECT_EQ(summary.kernels[0].count, 200);
  EXPECT_EQ(summary.kernels[0].total_ns, 200 * 300'000);
  EXPECT_EQ(summary.explanation.steps.value_or(StepSummary()).metrics.at(metric::kWall).p95, 500'000);

  RunningTotals running(true);
  for (int end = 20; end <= 200; end += 20) running.add(sampled_replays(end - 20, end));
  EXPECT_EQ(running.totals().kernels.at("small"), (KernelSum{200, 200 * 100'000, true}));
}

TEST(SampledGraphs, ReplaysWithoutCallsOrAcrossSegmentsCountOnce) {
  gpuwork::Run run = sampled_replays(0, 200);
  std::ranges::fill(run.timeline.operations.call, kNone);
  EXPECT_EQ(summarize_kernels(run).at(0).count, 200);

  RunningTotals running(true);
  for (const auto& [first, end] : {std::pair(0, 64), {64, 202}}) {  // Between the nodes of the second sample.
    gpuwork::Run segment = run;
    keep_rows_if(segment.timeline.operations, [&](Index row) { return row >= first && row < end; });
    running.add(segment);
  }
  const KernelSums& kernels = running.totals().kernels;
  EXPECT_NEAR(kernels.at("large").count + kernels.at("small").count, 2 * 198, 2);
}

TEST(SampledGraphs, AWatchedKernelsTotalNeverFallsAndFollowsAChange) {
  RunningTotals running(true);
  Ns before = 0, added = 0;
  for (int segment = 0; segment < 400; ++segment) {
    gpuwork::Run run = sampled_replays(0, 61);
    for (Ns& duration : run.timeline.operations.duration_ns) duration /= segment < 200 ? 1 : 10;
    running.add(run);
    added = running.totals().kernels.at("large").total_ns - before;
    EXPECT_GT(added, 0);
    before += added;
  }
  EXPECT_NEAR(added, 61 * 30'000, 61 * 6000);
}

TEST(SampledGraphs, TheGateDoesNotDependOnWhichReplaysWerePicked) {
  const auto kernel_row = [](const Comparison& comparison, std::string_view name) {
    return *std::ranges::find_if(
        comparison.rows, [&](const ComparedMetric& row) { return row.name == name && row.metric == metric::kKernel; });
  };
  gpuwork::Run two_picks = sampled_replays(0, 70), one_pick = sampled_replays(2, 72);
  two_picks.settings["graphs"] = one_pick.settings["graphs"] = "sample";
  const Comparison comparison = compare_runs(one_pick, two_picks);
  EXPECT_EQ(comparison.exit_code(), 0);
  for (const char* name : {"large", "small", "total", "step, mean"})
    EXPECT_DOUBLE_EQ(kernel_row(comparison, name).ratio.value_or(0), 1) << name;
  EXPECT_EQ(kernel_row(comparison, "large").new_ns, 70 * 300'000);

  gpuwork::Run by_node = sampled_replays(1, 2);
  by_node.settings["graphs"] = "node";
  for (Work& work : by_node.timeline.works) work.sampled_graph = 0;
  const Comparison mixed = compare_runs(two_picks, by_node);
  EXPECT_EQ(mixed.exit_code(), 3);
  EXPECT_EQ(mixed.rows.size(), 2) << "only the two kernels";
  EXPECT_TRUE(mixed.exact_changes.empty());
}

TEST(SampledGraphs, WhatCannotBeScaledIsRefusedOrNamed) {
  gpuwork::Run run = sampled_replays(0, 70);
  const auto obstacles_to = [&](const char* name, const char* metric) {
    return check_budgets(run, {{.name = name, .metric = metric, .max = 1e9}}, {}).obstacles.size();
  };
  EXPECT_EQ(obstacles_to("total", "kernel_count"), 1);
  EXPECT_EQ(obstacles_to("total", "kernel_ns") + obstacles_to("large", "kernel_count"), 0);
  EXPECT_FALSE(has_unseen_graphs(run.timeline));
  EXPECT_TRUE(has_unseen_graphs(sampled_replays(2, 5).timeline));
  EXPECT_THROW(filter_run(run, {.kernels = {"large"}}), InputError);
}

TEST(Prometheus, AcceptsTheMetricsWithAwkwardKernelNames) {
  RankMetrics rank{.totals = {.rank = 2, .step_count = 2, .step_ns = 3 * kMs},
                   .recent_step_ns = {1e6, 2e6},
                   .is_stuck = true,
                   .traced_until_unix_ns = 1'800'000'000'500'000'000};
  for (const std::string& name :
       std::vector<std::string>{"a\"b\\c\nd", "\xff\xfe", "k<{}, '}'>", "same(int)", "same(float)", "核",
                                std::string(5000, 'x') + "1", std::string(5000, 'x') + "2"})
    rank.totals.kernels[name] = {1, 1000 * kMs};
  for (int i = 0; i < 50; ++i) rank.totals.kernels["small" + std::to_string(i)] = {1, 1};
  const std::string text = prometheus_text({rank, {}});
  for (const char* line :
       {R"(gpuwork_stuck{rank="2"} 1)", "gpuwork_stuck 0",
        R"(gpuwork_last_traced_timestamp_seconds{rank="2"} 1800000000.5)",
        R"(gpuwork_step_seconds_sum{rank="2"} 0.003)", R"(gpuwork_kernel_seconds_total{rank="2",kernel="same"} 2)",
        R"(gpuwork_kernel_seconds_total{rank="2",kernel="a\"b\\c\\nd"} 1)"})
    EXPECT_NE(text.find(fmt::format("\n{}\n", line)), std::string::npos) << line << " in\n" << text;
  EXPECT_EQ(std::ranges::count(text, '\n'), 2 * 11 + 2 * 13 + 3 + 10);

  const std::string labelled = prometheus_text(
      {rank}, {{"run", "a\"\n\xff"}, {"rank", "9"}, {"two words", "x"}, {"__name__", "x"}, {"1st", "x"}});
  EXPECT_NE(labelled.find("\ngpuwork_stuck{run=\"a\\\"\\\\n\uFFFD\",rank=\"2\"} 1\n"), std::string::npos) << labelled;

  if (run_shell("command -v promtool").status != 0) GTEST_SKIP() << "no promtool";
  const TempDir folder;
  for (const std::string& each : {text, labelled}) {
    write_file(folder / "metrics.prom", each);
    const Outcome checked = run_shell("promtool check metrics <" + shell_word(folder / "metrics.prom"));
    EXPECT_EQ(checked.status, 0) << checked.err;
  }
}

}  // namespace
}  // namespace gpuwork::test
