#include "reports/summary/live_summary.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "reports/measure/live_meter.hpp"
#include "reports/measure/phases.hpp"

namespace gpuwork {
namespace {

/// `launches` are the groups of `names`.
void add_live_to_kernels(LiveMeter& meter, const WorkNames& names, const std::vector<Group>& launches,
                         std::vector<KernelSummary>& kernels) {
  for (KernelSummary& kernel : kernels) {
    const auto name = std::ranges::lower_bound(names.names, std::string_view(kernel.name));
    kernel.live = meter.measure(launches[name - names.names.begin()], kernel.count);
  }
}

void add_live_to_ranges(LiveMeter& meter, const Timeline& timeline, std::vector<RangeSummary>& rows) {
  const RangeLaunches launches(timeline);
  const std::vector<Group> groups = ranges_by_name(timeline);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Group operations;
    for (const OwnedTime& owned : owned_times(timeline, groups[i])) {
      std::ranges::copy(launches.in(owned), std::back_inserter(operations));
    }
    rows[i].live = meter.measure(operations, rows[i].count);
  }
}

std::optional<LiveUse> live_use_of_steps(LiveMeter& meter, const Timeline& timeline, const Steps& steps) {
  Group operations;
  std::vector<std::vector<Interval>> times;  // By device: processes that share one step at the same time.
  for (const Step& step : steps.steps) {
    std::set<Index> devices;
    for (const Index operation : step.operations) devices.insert(timeline.stream_of(operation).device);
    times.resize(std::max<std::size_t>(times.size(), *devices.rbegin() + 1));
    for (const Index device : devices) times[device].push_back({step.time.start, step.time.start + step.wall_ns});
    std::ranges::copy(step.operations, std::back_inserter(operations));
  }
  double ns = 0;
  for (std::vector<Interval>& own : times) ns += static_cast<double>(covered_ns(std::move(own)));
  return meter.measure(operations, std::ssize(steps.steps), ns);
}

}  // namespace

void add_live_use(const Meter& meter, Summary& summary) {
  const Run& run = meter.run();
  const Timeline& timeline = run.timeline;
  if (timeline.live_samples.size() == 0) return;
  LiveMeter live_meter(meter);
  Group all(timeline.operations.size());
  std::iota(all.begin(), all.end(), 0);
  summary.live = live_meter.measure(all, std::ssize(run.repetitions));
  const std::vector<Group> of_device = operations_by_device(run);
  for (DeviceSummary& device : summary.devices) device.live = live_meter.measure(of_device[device.device], 1);
  add_live_to_ranges(live_meter, timeline, summary.ranges);
  const WorkNames names(timeline);
  std::vector<Group> launches = kernels_by_name(timeline, names);
  add_live_to_kernels(live_meter, names, launches, summary.kernels);

  // Without the other work, the time of a step says nothing of the chosen kernels.
  if (!summary.options.filter.kernels.empty()) return;
  RunExplanation& explanation = summary.explanation;
  const Steps steps = find_steps(run, summary.options);
  if (explanation.steps) explanation.steps->live = live_use_of_steps(live_meter, timeline, steps);
  if (!explanation.steady) return;
  const SteadyTimes steady(meter, steps);
  for (Group& group : launches) std::erase_if(group, [&](Index operation) { return !steady.holds(operation); });
  add_live_to_kernels(live_meter, names, launches, explanation.steady->kernels);
}

}  // namespace gpuwork
