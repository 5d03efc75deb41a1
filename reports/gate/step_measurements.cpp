#include "reports/gate/step_measurements.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "reports/gate/measurement_list.hpp"
#include "reports/measure/sampled_graphs.hpp"

namespace gpuwork {
namespace {

using Times = std::map<std::string_view, double>;

void add_times(Times& times, const Totals& totals, double factor) {
  for (const auto& [key, ns] : totals.metrics()) times[key] += factor * static_cast<double>(ns);
}

void set_metrics(RepetitionFigures& figures, const Times& times) {
  for (const auto& [key, ns] : times) {
    if (ns >= 1) figures.metrics.emplace(key, single(ns));
  }
}

/// The operations of one range or kernel, by the position of their step among those of its repetition.
using ByStep = std::map<Index, Group>;

void add_step_parts(const Meter& meter, const Steps& steps, MeasurementList& list) {
  const Run& run = meter.run();
  const Timeline& timeline = run.timeline;
  std::vector<Index> counts(run.repetitions.size()), step_of(timeline.operations.size(), kNone);
  for (const Step& step : steps.steps) {
    const Index position = counts[run.processes[step.process].repetition]++;
    for (const Index operation : step.operations) step_of[operation] = position;
  }
  std::map<Index, ByStep> by_repetition;
  const auto gather = [&](std::span<const Index> operations) {
    for (const Index operation : operations) {
      if (step_of[operation] == kNone) continue;
      by_repetition[run.processes[timeline.stream_of(operation).process].repetition][step_of[operation]].push_back(
          operation);
    }
  };
  const auto add_gathered = [&](MeasurementKind kind, std::string_view name) {
    for (const auto& [repetition, by_step] : std::exchange(by_repetition, {})) {
      if (2 * std::ssize(by_step) < counts[repetition]) continue;
      TotalsSeries series;
      for (const auto& [step, operations] : by_step) series.add(meter.measure(operations));
      series.pad_to(counts[repetition]);
      list.add_medians(kind, name, repetition, series);
    }
  };
  const RangeLaunches launches(timeline);
  for (const auto& [key, ranges] : ranges_by_name_and_repetition(run)) {
    if (marks_step(timeline.names[key.first], steps.range)) continue;
    for (const OwnedTime& owned : owned_times(timeline, ranges)) gather(launches.in(owned));
    add_gathered(MeasurementKind::range, timeline.names[key.first]);
  }
  const WorkNames names(timeline);
  std::vector<Group> kernels = kernels_by_name(timeline, names);
  for (std::size_t name = 0; name < kernels.size(); ++name) {
    std::erase_if(kernels[name], [&](Index launch) { return timeline.work_of(launch).sampled_graph != 0; });
    gather(kernels[name]);
    add_gathered(MeasurementKind::kernel, names.names[name]);
  }
}

/// The slow steps, which the median hides.
void add_mean_and_tail(const TotalsSeries& series, Index repetition, const StepRows& rows, MeasurementList& list) {
  Times means, tails;
  const Metrics metrics = series.metrics();
  for (const auto& [key, each] : metrics) {
    means[key] = std::reduce(each.values.begin(), each.values.end()) / series.size();
    if (key == metric::kWall || key == metric::kKernel) tails[key] = quantile(each.values, 0.95);
  }
  set_metrics(list.add_like_first(kMeanStepRow, repetition), means);
  if (rows.percentile) set_metrics(list.add_like_first(kSlowStepRow, repetition), tails);
}

Group starting_in(const Timeline& timeline, Group operations, Interval time) {
  std::erase_if(operations, [&](Index operation) {
    const Ns start = timeline.operations.start_ns[operation];
    return start < time.start || start >= time.end;
  });
  return operations;
}

/// All of a process's work, as if it had run only `equal_steps` steps. A step's part of it is that of the steady
/// state, with what lies between the steps. The span is that of so many steady steps.
void add_at_equal_steps(const Meter& meter, Group operations, const LoopTimes& loop, std::span<const Step> steps,
                        double equal_steps, Times& times) {
  const Timeline& timeline = meter.run().timeline;
  // What a trace holds of the steps before and after it depends on where it was cut.
  std::erase_if(operations, [&](Index operation) {
    const Ns start = timeline.operations.start_ns[operation];
    return (start < loop.rounds.start && timeline.operations.call[operation] == kNone) ||
           (start >= loop.steps.end && loop.rounds.end > loop.steps.end);
  });
  const Interval periods{steps.size() > 1 ? steps.front().time.end : loop.steps.start, loop.steps.end};
  const auto count = static_cast<double>(std::max<std::size_t>(steps.size() - 1, 1));
  add_times(times, meter.measure(operations), 1);
  add_times(times, meter.measure(starting_in(timeline, operations, periods)),
            (equal_steps - static_cast<double>(loop.whole_rounds)) / count);
  double& span = times[metric::kSpan];
  span = std::max(span, equal_steps * static_cast<double>(meter.traced(0).within(periods)) / count);
}

/// The work before the first round, and the time until the first steady step.
void add_startup(const Meter& meter, const Group& operations, const LoopTimes& loop, Times& times) {
  const Run& run = meter.run();
  add_times(times, meter.measure(starting_in(run.timeline, operations, {kAllTime.start, loop.rounds.start})), 1);
  const Ns start = run.repetitions[run.processes[loop.process].repetition].start_ns;
  times[metric::kWall] = std::max(times[metric::kWall], static_cast<double>(loop.steps.start - start));
}

void add_beyond_steps(const Meter& meter, const Steps& steps, const StepRows& rows, MeasurementList& list) {
  const std::vector<Group> of_process = operations_by_process(meter.run());
  std::map<Index, Times> runs, startups;
  for (const LoopTimes& loop : steps.times) {
    const Index repetition = meter.run().processes[loop.process].repetition;
    const std::span<const Step> own(std::ranges::equal_range(steps.steps, loop.process, {}, &Step::process));
    if (rows.equal_steps)
      add_at_equal_steps(meter, of_process[loop.process], loop, own, *rows.equal_steps, runs[repetition]);
    if (rows.startup) add_startup(meter, of_process[loop.process], loop, startups[repetition]);
  }
  for (const auto& [repetition, times] : runs) set_metrics(list.add_like_first(kEqualStepsRow, repetition, 1), times);
  for (const auto& [repetition, times] : startups)
    set_metrics(list.add(MeasurementKind::total, kStartupRow, repetition, 2), times);
}

}  // namespace

std::vector<Measurement> step_measurements(const Run& run, const Steps& steps, const StepRows& rows) {
  const Meter meter(run,
                    {.devices_together = true, .work_keys = work_positions(run.timeline), .sampled_as_whole = true});
  std::map<Index, TotalsSeries> of_repetition;
  for (const Step* step : steps_traced_whole(run.timeline, steps)) {
    of_repetition[run.processes[step->process].repetition].add(meter.measure(step->operations), step->wall_ns);
  }
  MeasurementList list(run);
  for (const auto& [repetition, series] : of_repetition) {
    list.add_medians(MeasurementKind::total, kStepRow, repetition, series);
    add_mean_and_tail(series, repetition, rows, list);
  }
  add_beyond_steps(meter, steps, rows, list);
  if (rows.equal_steps) add_step_parts(meter, steps, list);
  std::vector<Measurement> measurements = list.finish(kStepRow, metric::kWall);
  if (rows.equal_steps) measurements.front().error = program_failure(run);
  for (Measurement& each : measurements) each.restates = each.kind == MeasurementKind::total && each.name != kStepRow;
  return measurements;
}

}  // namespace gpuwork
