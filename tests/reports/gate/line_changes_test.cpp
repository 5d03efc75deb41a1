// The lines that a comparison names, and those that it must not.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "reports/base/lists.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/gate/comparison.hpp"
#include "reports/gate/pauses.hpp"
#include "reports/model/merge.hpp"
#include "reports/model/normalize.hpp"
#include "reports/model/stacks.hpp"
#include "reports/render/output_format.hpp"
#include "tests/support/made_runs.hpp"

namespace gpuwork::test {
namespace {

/// It launches a kernel so many times; without one it sleeps, or waits if it has no time either.
struct Statement {
  std::int64_t line = 0;
  std::string kernel;
  Ns us = 0;
  int count = 1;
  std::string function = "main", file = "train.py";
};
using Script = std::vector<Statement>;
using LineNumbers = std::vector<std::int64_t>;

Run run_script_once(const Script& script, const std::string& folder, int steps, std::mt19937& random) {
  Run run = blank_recording();
  Timeline& timeline = run.timeline;
  StackBuilder stacks(timeline);
  const auto noisy = [&](Ns us, double noise) {
    return static_cast<Ns>(1000.0 * static_cast<double>(us) *
                           std::uniform_real_distribution(1 - noise, 1 + noise)(random));
  };
  Ns host = 0, gpu = 0;
  for (int step = 0; step < steps; ++step) {
    const Ns start = host;
    for (const Statement& each : script) {
      const Index stack = stacks.push(kNone, Frame{folder + each.file, each.line, each.function});
      for (int i = 0; i < each.count && !each.kernel.empty(); ++i) {
        const Ns begin = std::max(gpu, host + 5000), ns = noisy(each.us, 0.005);
        add_launched(run, {.name = each.kernel}, host, begin, ns);
        timeline.calls.stack.back() = stack;
        gpu = begin + ns;
        host += noisy(8, 0.3);
      }
      if (!each.kernel.empty()) continue;
      const Ns ns = each.us > 0 ? noisy(each.us, 0.05) : std::max<Ns>(gpu - host, 0) + 3000;
      if (each.us > 0) {
        timeline.host_samples.add({host, ns, 0, stack});
      } else {
        timeline.calls.add({host, ns, Interner(timeline.names)("cudaDeviceSynchronize"), 0, 0, stack});
      }
      host += ns;
    }
    add_named_range(run, "step", start, host);
  }
  run.repetitions[0].wall_ns = std::max(host, gpu);
  normalize(timeline);
  return run;
}

Run run_script(const Script& script, const std::string& folder, unsigned seed, int repetitions = 5, int steps = 12) {
  std::mt19937 random(seed);
  std::vector<Run> runs;
  for (int i = 0; i < repetitions; ++i)
    runs.emplace_back(run_script_once(script, folder, steps, random)).start_unix_ns = i;
  return merge_runs(std::move(runs));
}

Comparison compare_scripts(const Script& base, const Script& changed) {
  return compare_runs(run_script(base, "/ci/base/", 1), run_script(changed, "/ci/head/", 2),
                      {.analysis = {.step = "step"}});
}

LineNumbers named_lines(const Comparison& comparison) {
  return transformed(comparison.line_changes.lines, [](const LineChange& change) { return change.where.line; });
}

Script training() {
  return {{10, "", 500}, {12, "gemm", 400}, {13, "relu", 100}, {14, "gemm", 900}, {20, "adam", 300, 1, "update"}, {16}};
}

Script moved_down(Script script, std::int64_t from, std::int64_t by) {
  for (Statement& each : script) each.line += each.line >= from ? by : 0;
  return script;
}

TEST(LineChanges, NameTheSlowerLineAmongLinesThatMoved) {
  Script changed = moved_down(training(), 0, 2);  // The first product is now on the line of the second.
  changed[3].us = 1400;
  const gpuwork::Run base = run_script(training(), "/ci/base/", 1), head = run_script(changed, "/ci/head/", 2);
  const Comparison comparison = compare_runs(base, head, {.analysis = {.step = "step"}});
  ASSERT_EQ(named_lines(comparison), LineNumbers{16});
  const Json change = result_of(comparison, base, head).json().at("line_changes").at(0);
  EXPECT_EQ(change.at("base_where").at("file"), "/ci/base/train.py");
  EXPECT_EQ(change.at("grew"), Json::array({"gpu_ns"}));
  EXPECT_NEAR(change.at("new").at("gpu_ns").get<double>(), 1400e3, 5e3);
  EXPECT_THAT(render(result_of(comparison, base, head), "markdown"),
              testing::HasSubstr("More work at train.py:16 in main (was train.py:14), per step: GPU time "));
  EXPECT_THAT(render(result_of(comparison, base, head), "junit"), testing::HasSubstr("More work at train.py:16"));
}

TEST(LineChanges, NameAnAddedLineThatLaunchesAKnownKernel) {
  Script changed = moved_down(training(), 12, 1);
  changed.insert(changed.begin() + 1, {12, "gemm", 650});
  const Comparison comparison = compare_scripts(training(), changed);
  ASSERT_EQ(named_lines(comparison), LineNumbers{12});
  EXPECT_FALSE(comparison.line_changes.lines[0].base_where);
  EXPECT_EQ(comparison.line_changes.lines[0].alike, LineNumbers());
}

TEST(LineChanges, SayWhenAnAddedLineCannotBeToldFromItsNeighbours) {
  const Comparison comparison = compare_scripts({{10, "gemm", 400}, {11, "gemm", 400}, {12}},
                                                {{10, "gemm", 400}, {11, "gemm", 400}, {12, "gemm", 400}, {13}});
  ASSERT_EQ(comparison.line_changes.lines.size(), 1);
  LineNumbers lines = comparison.line_changes.lines[0].alike;
  lines.push_back(comparison.line_changes.lines[0].where.line);
  std::ranges::sort(lines);
  EXPECT_EQ(lines, (LineNumbers{10, 11, 12}));
}

TEST(LineChanges, NameMoreLaunchesANewWaitAndALongerPause) {
  Script launching = training(), waiting = moved_down(training(), 12, 1), pausing = moved_down(training(), 0, 7);
  launching[2].count = 6;
  waiting.insert(waiting.begin() + 3, {{15}, {16, "", 900}});
  waiting[5].line = 17;
  waiting.back().line = 19;
  pausing[0].us = 3000;
  const LineChange launches = compare_scripts(training(), launching).line_changes.lines.at(0);
  EXPECT_EQ(launches.where.line, 13);
  EXPECT_DOUBLE_EQ(launches.changed.operation_count, 6);
  const Comparison waits = compare_scripts(training(), waiting);
  ASSERT_EQ(named_lines(waits), (LineNumbers{15, 16}));
  EXPECT_TRUE(waits.line_changes.lines[0].more_waits);
  const Comparison pauses = compare_scripts(training(), pausing);
  ASSERT_EQ(named_lines(pauses), LineNumbers{17});
  EXPECT_EQ(pauses.line_changes.lines[0].base_where.value().line, 10);
}

TEST(LineChanges, PassOverCodeThatWasMovedRenamedOrSplit) {
  Script base = training();
  base[2].count = 4;
  const Script changed{{3, "", 500, 1, "load", "data.py"},
                       {52, "gemm", 400},
                       {53, "relu", 100, 2},
                       {54, "relu", 100, 2},
                       {7, "gemm", 900, 1, "head", "model.py"},
                       {2, "adam", 900, 1, "update"},
                       {57}};
  EXPECT_EQ(named_lines(compare_scripts(base, changed)), LineNumbers{2});
}

TEST(LineChanges, NameNothingForUnchangedOrFasterCode) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const int repetitions = seed % 2 == 0 ? 1 : 3;
    const Comparison comparison =
        compare_runs(run_script(training(), "/a/", seed, repetitions),
                     run_script(moved_down(training(), 13, 1), "/b/", 100 + seed, repetitions));
    EXPECT_EQ(named_lines(comparison), LineNumbers()) << seed;
  }
  Script fused = training();
  fused[3] = {14, "fused_gemm", 300, 2};
  EXPECT_EQ(named_lines(compare_scripts(training(), fused)), LineNumbers());
}

TEST(LineChanges, AreOfAStepAndLeaveTheVerdictsAlone) {
  Script slower = training();
  slower[1].us = 800;
  gpuwork::Run base = run_script(training(), "/a/", 1, 5, 10), changed = run_script(slower, "/a/", 2, 5, 30);
  const CompareOptions options{.analysis = {.step = "step"}};
  const Comparison with_stacks = compare_runs(base, changed, options);
  EXPECT_EQ(named_lines(with_stacks), LineNumbers{12});
  EXPECT_TRUE(with_stacks.line_changes.per_step);
  base.timeline.stacks = {};
  base.timeline.host_samples = {};
  for (auto* column : {&base.timeline.calls.stack, &base.timeline.operations.stack}) std::ranges::fill(*column, kNone);
  const Comparison without = compare_runs(base, changed, options);
  EXPECT_EQ(named_lines(without), LineNumbers());
  EXPECT_EQ(without.exit_code(), with_stacks.exit_code());
  EXPECT_EQ(transformed(without.rows, &ComparedMetric::verdict),
            transformed(with_stacks.rows, &ComparedMetric::verdict));
}

TEST(LineChanges, SamplesLoseThePausesOfTurns) {
  gpuwork::Run run = blank_recording();
  const Index stack = StackBuilder(run.timeline).push(kNone, Frame{"a.py", 1, "f"});
  run.timeline.host_samples.add({100, 1000, 0, stack});
  run.timeline.host_samples.add({2000, 50, 0, stack});
  cut_out_pauses(run, TimeSet({{200, 900}}));
  EXPECT_EQ(run.timeline.host_samples.start_ns, (std::vector<Ns>{100, 1300}));
  EXPECT_EQ(run.timeline.host_samples.duration_ns, (std::vector<Ns>{300, 50}));
}

}  // namespace
}  // namespace gpuwork::test
