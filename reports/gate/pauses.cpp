#include "reports/gate/pauses.hpp"

#include "reports/base/lists.hpp"
#include "reports/measure/groupings.hpp"
#include "reports/measure/meter.hpp"
#include "reports/measure/steps.hpp"
#include "reports/model/normalize.hpp"

namespace gpuwork {
namespace {

constexpr double kMostWorkInPauses = 0.01;
/// Less may be the machine's drift.
constexpr double kLeastGain = 1.25;

/// For each repetition its mean step, or its span if one has no steps.
std::vector<double> paces_of(const Run& run) {
  std::vector<double> paces(run.repetitions.size()), counts(paces.size());
  for (const Step& step : find_steps(run, {}).steps) {
    const Index repetition = run.processes[step.process].repetition;
    paces[repetition] += (static_cast<double>(step.wall_ns) - paces[repetition]) / ++counts[repetition];
  }
  if (std::ranges::count(counts, 0) == 0) return paces;
  const Meter meter(run, {.devices_together = true});
  return transformed(operations_by_repetition(run),
                     [&](const Group& own) { return static_cast<double>(meter.measure(own).span_ns); });
}

}  // namespace

void cut_out_pauses(Run& run, const TimeSet& pauses) {
  const auto move_back = [&](Ns& time) { time -= pauses.within({kAllTime.start, time}); };
  const auto shorten = [&](auto& table) {
    for (std::size_t i = 0; i < table.size(); ++i) {
      table.duration_ns[i] -= pauses.within({table.start_ns[i], table.start_ns[i] + table.duration_ns[i]});
    }
  };
  Timeline& timeline = run.timeline;
  shorten(timeline.calls);
  shorten(timeline.ranges);
  shorten(timeline.overheads);
  shorten(timeline.host_samples);
  for (std::vector<Ns>* column :
       {&timeline.operations.start_ns, &timeline.calls.start_ns, &timeline.ranges.start_ns,
        &timeline.overheads.start_ns, &timeline.host_samples.start_ns, &timeline.allocations.time_ns}) {
    std::ranges::for_each(*column, move_back);
  }
  for (Repetition& repetition : run.repetitions) move_back(repetition.start_ns);
  normalize(timeline);
}

bool works_in_pauses(const Run& run, const TimeSet& pauses) {
  const Operations& operations = run.timeline.operations;
  double all_ns = 0, paused_ns = 0;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    all_ns += static_cast<double>(operations.duration_ns[i]);
    paused_ns += static_cast<double>(pauses.within(operations.time(i)));
  }
  return paused_ns > kMostWorkInPauses * all_ns;
}

bool gains_from_pauses(const Run& run) {
  const std::vector<double> paces = paces_of(run);
  return paces.size() > 1 && paces.front() > kLeastGain * median_of({paces.begin() + 1, paces.end()});
}

}  // namespace gpuwork
