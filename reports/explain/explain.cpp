#include "reports/explain/explain.hpp"

#include <algorithm>
#include <future>

#include "reports/explain/findings.hpp"
#include "reports/explain/line_totals.hpp"
#include "reports/explain/size_sweep.hpp"
#include "reports/explain/startup.hpp"

namespace gpuwork {
namespace {

/// Of the repetitions that did work, the one whose span is the median.
Index median_repetition(const Run& run) {
  if (run.repetitions.size() < 2) return 0;
  const Meter meter(run, {.devices_together = true});
  const std::vector<Group> groups = operations_by_repetition(run);
  std::vector<std::pair<Ns, Index>> order;
  for (Index repetition = 0; repetition < std::ssize(groups); ++repetition) {
    if (!groups[repetition].empty()) order.emplace_back(meter.measure(groups[repetition]).span_ns, repetition);
  }
  std::sort(order.begin(), order.end());
  return order.empty() ? 0 : order[(order.size() - 1) / 2].second;
}

/// Findings are from the iteration of median length.
void replay_benchmark(const Meter& meter, const HostStacks& stacks, const Benchmark& benchmark,
                      std::vector<TracedIteration>& iterations, RunExplanation& explanation) {
  const Run& run = meter.run();
  const Timeline& timeline = run.timeline;
  std::stable_sort(iterations.begin(), iterations.end(), [&](const TracedIteration& a, const TracedIteration& b) {
    return timeline.ranges.duration_ns[a.range] < timeline.ranges.duration_ns[b.range];
  });
  const TracedIteration& median = iterations[(iterations.size() - 1) / 2];
  std::span<const Index> rows = median.operations;
  rows = rows.first(std::min(rows.size(), kMostReplayedOperations));
  const Index repetition = run.processes[timeline.stream_of(rows.front()).process].repetition;
  Controls controls;
  for (const BenchmarkRepetition& each : benchmark.repetitions) {
    if (each.repetition == repetition) controls = each.controls;
  }
  const Dependencies graph = find_dependencies(timeline, stacks.causes, rows, {});
  const PinnedRates pinned(run, rows, controls);
  const ReplayedPart part{.run = run, .meter = meter, .graph = graph, .pinned = pinned, .repeats = true};
  // An iteration may begin long before its first launch.
  const Ns more_ns = std::max<Ns>(timeline.ranges.duration_ns[median.range] - replay(graph).time.length(), 0);
  add_findings(Baseline(part, more_ns), nullptr, stacks, benchmark.name, explanation);
}

}  // namespace

RunExplanation explain_run(const Meter& meter, const WorkSummaries& summaries, const AnalysisOptions& options,
                           const Effort& effort) {
  const Run& run = meter.run();
  RunExplanation explanation{.sweeps = fit_size_sweeps(summaries.benchmarks)};
  const Steps steps = find_steps(run, options);
  if (summaries.devices.empty()) return explanation;

  const IdleCauses causes(run.timeline);
  const HostStacks stacks(run.timeline, causes, options.code);
  TracedIterations iterations = traced_iterations(run.timeline);
  const SteadyTimes steady(meter, steps);
  // This runs beside the step summary and the replay, which fill in other members.
  const std::shared_future<void> accounts = std::async(effort.threads, [&] {
    explanation.kernel_ranges = launching_ranges(run.timeline);
    explanation.peer_copies = find_peer_traffic(meter);
    add_accounts(meter, summaries, stacks, steady, iterations, explanation);
  });
  std::future<LineSummaries> steady_lines = std::async(effort.threads, [&] {
    if (!effort.with_lines) return LineSummaries();
    explanation.lines = summarize_lines(meter, stacks, {.with_idle_time = options.filter.kernels.empty()});
    return steps.steps.empty() ? explanation.lines : summarize_lines(meter, stacks, steady_scope(run, steady));
  });
  explanation.steps = summarize_steps(run, steps);
  if (run.benchmarks.empty() && options.filter.kernels.empty()) {
    const std::vector<Collective> collectives = match_collectives(run);
    const Index repetition = median_repetition(run);
    explanation.phases =
        describe_phases(meter, causes, steps, steady.of_repetition(repetition), repetition, options.filter.empty());
    replay_recording({meter, causes, stacks, steps, steady, collectives, repetition, effort.most_replayed_operations},
                     explanation);
    accounts.get();
    explanation.balance = find_balance(run, explanation.devices, collectives);
    judge_steady_state(steady.is_only_steps() && steps.steps.size() > 1, explanation);
  }
  accounts.get();
  LineSummaries lines = steady_lines.get();
  if (explanation.steady) explanation.steady->lines = std::move(lines);
  // Without the other work, the time between the chosen kernels says nothing.
  if (!options.filter.kernels.empty()) {
    explanation.steady.reset();
    explanation.benchmarks.clear();
    explanation.gaps.clear();
    return explanation;
  }
  for (const Benchmark& benchmark : run.benchmarks) {
    const auto traced = iterations.find(benchmark.name);
    if (traced != iterations.end()) replay_benchmark(meter, stacks, benchmark, traced->second, explanation);
  }
  for (std::vector<Finding>* list : {&explanation.findings, &explanation.hints}) {
    std::stable_sort(list->begin(), list->end(),
                     [](const Finding& a, const Finding& b) { return a.saving().ns > b.saving().ns; });
  }
  return explanation;
}

}  // namespace gpuwork
