#include "reports/explain/recording_replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/base/number_text.hpp"
#include "reports/explain/critical_path.hpp"
#include "reports/explain/findings.hpp"
#include "reports/explain/migration_stalls.hpp"
#include "reports/explain/untraced.hpp"
#include "reports/model/tracer_rates.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

std::string scope_note(const Recording& recording, std::size_t steady, std::size_t all) {
  const std::size_t runs = recording.meter.run().repetitions.size();
  std::string note = runs > 1 ? fmt::format("the median of the {} runs", runs) : "";
  if (all > recording.most_operations) {
    note = fmt::format(
        "{} of {} operations{}{}{}", format_count(static_cast<long long>(std::min(steady, recording.most_operations))),
        format_count(static_cast<long long>(all)), steady > recording.most_operations ? ", the first" : ", those",
        recording.steps.steps.empty() ? "" : " in the steady state", note.empty() ? "" : ", in " + note);
  }
  return note.empty() ? note : fmt::format("The findings and the critical path are of {}.", note);
}

/// Those of the repetition's first process that has any, as far as they lie in `rows`.
std::span<const Step> replayed_steps(const Recording& recording, const Group& rows) {
  const std::vector<Step>& steps = recording.steps.steps;
  const auto first = std::ranges::find_if(steps, [&](const Step& step) {
    return recording.meter.run().processes[step.process].repetition == recording.repetition;
  });
  return {first, std::find_if(first, steps.end(), [&](const Step& step) {
            return step.process != first->process || step.operations.back() > rows.back();
          })};
}

/// The time between recording windows, or between the ranges that a filter chose.
TimeSet between_windows(const Meter& meter) {
  if (meter.run().timeline.windows.empty()) return {};
  std::vector<Interval> traced;
  for (Index device = 0; device < std::ssize(meter.run().devices); ++device)
    std::ranges::copy(meter.traced(device).intervals(), std::back_inserter(traced));
  return TimeSet(TimeSet(std::move(traced)).gaps());
}

/// How much of `time` is in `counted` and not in `left_out`.
Ns counted_within(const TimeSet& counted, const TimeSet& left_out, Interval time) {
  Ns ns = counted.within(time);
  for (const Interval gap : left_out.intervals()) {
    const Interval common = common_part(gap, time);
    if (common.start < common.end) ns -= counted.within(common);
  }
  return ns;
}

TracerCost tracer_cost(const Baseline& traced, const Baseline& untraced) {
  const ReplayedPart& part = traced.part;
  Index in_graphs = 0;
  for (Index node = 0; node < part.size(); ++node) in_graphs += part.work(node).in_graph ? 1 : 0;
  return {.share = std::max(1 - static_cast<double>(untraced.whole_ns()) / static_cast<double>(traced.whole_ns()), 0.0),
          .measured = tracer_rates(part.run.devices[part.device(0)]).measured,
          .of_graph_nodes = 2 * in_graphs > part.size()};
}

Ns untraced_step(const Baseline& traced, const Baseline& untraced, const RunExplanation& explanation) {
  const std::vector<double> times = traced.step_times();
  const double usual = times.empty() ? 0 : median_of(times);
  const double ratio = usual > 0 ? std::min(median_of(untraced.step_times()) / usual, 1.0)
                                 : 1 - explanation.tracer.value_or(TracerCost()).share;
  return explanation.steps ? std::llround(ratio * explanation.steps->metrics.at(metric::kWall).median) : 0;
}

}  // namespace

void replay_recording(const Recording& recording, RunExplanation& explanation) {
  const Run& run = recording.meter.run();
  const Timeline& timeline = run.timeline;
  Group all = std::move(operations_by_repetition(run)[recording.repetition]), steady;
  std::ranges::copy_if(all, std::back_inserter(steady), [&](Index row) { return recording.steady.holds(row); });
  if (steady.empty()) steady = all;
  ReplayScope& scope =
      explanation.replay.emplace(ReplayScope{.note = scope_note(recording, steady.size(), all.size())});
  steady.resize(std::min(steady.size(), recording.most_operations));
  if (all.size() > recording.most_operations) all = steady;
  scope.operations = std::ssize(all);
  scope.time.start = timeline.operations.start_ns[all.front()];
  for (const Index row : all) scope.time.end = std::max(scope.time.end, timeline.operations.end_ns(row));

  Dependencies graph = find_dependencies(timeline, recording.causes, all, recording.collectives);
  const TimeSet left_out = between_windows(recording.meter);
  explanation.critical_path = find_critical_path(timeline, recording.causes, graph, left_out);
  if (all.size() != steady.size()) graph = find_dependencies(timeline, recording.causes, steady, recording.collectives);

  const PinnedRates pinned(run, all, run.repetitions[recording.repetition].controls);
  const ReplayedPart part{run, recording.meter, graph, pinned, replayed_steps(recording, steady)};
  const Dependencies lighter = without_tracer(part, recording.causes);
  const ReplayedPart lighter_part{run, recording.meter, lighter, pinned, part.steps};

  // The replay holds the time between steady phases and that by which the host ran ahead at first, but lacks the
  // host's time before the first launch.
  const Interval replayed = replay(graph).time;
  const TimeSet& counted = recording.steady.of_repetition(recording.repetition);
  const Interval stepping = part.steps.empty() || !timeline.windows.empty()
                                ? replayed
                                : Interval{part.steps.front().time.start, part.steps.back().time.end};
  const Ns more_ns = counted.intervals().empty()
                         ? -left_out.within(replayed)
                         : counted_within(counted, left_out, hull(replayed, stepping)) - replayed.length();
  std::vector<Interval> pauses = counted.gaps();
  std::ranges::copy(left_out.intervals(), std::back_inserter(pauses));
  const TimeSet in_no_step(std::move(pauses));
  const Baseline traced(part, more_ns, in_no_step), untraced(lighter_part, more_ns, in_no_step);
  explanation.tracer = tracer_cost(traced, untraced);
  for (const MigrationStall& stall : find_migration_stalls(part)) {
    if (stall.operation != kNone)
      explanation.stalled_share += static_cast<double>(stall.ns) / static_cast<double>(traced.whole_ns());
  }
  if (explanation.steps) explanation.steps->untraced_wall_ns = untraced_step(traced, untraced, explanation);
  add_findings(traced, &untraced, recording.stacks, "", explanation);
}

}  // namespace gpuwork
