#include "reports/measure/stack_times.hpp"

namespace gpuwork {

std::vector<StackTime> gpu_time_by_stack(const Run& run, const std::function<bool(Index)>& counts) {
  const Timeline& timeline = run.timeline;
  const WorkNames names(timeline);
  std::vector<Index> first_of_name(names.names.size(), kNone), keys;
  for (const Index name : names.of_work) {
    if (first_of_name[name] == kNone) first_of_name[name] = static_cast<Index>(keys.size());
    keys.push_back(first_of_name[name]);
  }
  std::map<Index, Group> by_stack;
  for (Index operation = 0; operation < std::ssize(timeline.operations); ++operation) {
    if (!counts || counts(operation)) by_stack[timeline.operations.stack[operation]].push_back(operation);
  }
  const Meter meter(run, {.work_keys = std::move(keys)});
  std::vector<StackTime> times;
  for (const auto& [stack, operations] : by_stack) {
    const Totals totals = meter.measure(operations);
    for (const auto& [work, sum] : totals.by_work) times.push_back({stack, work, sum});
  }
  return times;
}

}  // namespace gpuwork
