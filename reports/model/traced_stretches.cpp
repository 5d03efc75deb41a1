#include "reports/model/traced_stretches.hpp"

namespace gpuwork {

TimeSet windows_of(const Timeline& timeline, Index process) {
  std::vector<Interval> own;
  for (const Window& window : timeline.windows) {
    if (window.process == process) own.push_back({window.start_ns, window.end_ns});
  }
  return TimeSet(std::move(own));
}

TracedStretches::TracedStretches(const Run& run) : run_(run), windows_(run.processes.size()) {
  Index number = 0;
  for (const Window& window : run.timeline.windows) windows_[window.process].emplace(window.start_ns, number++);
}

void TracedStretches::add(Index operation, Index group) {
  const Index process = run_.timeline.stream_of(operation).process;
  const Interval time = run_.timeline.operations.time(operation);
  Index stretch = run_.processes[process].repetition;
  if (const auto& windows = windows_[process]; !windows.empty()) {
    const auto later = windows.upper_bound(time.start);
    Index window = (later == windows.begin() ? later : std::prev(later))->second;
    // Turning tracing on takes a millisecond, and work that is launched meanwhile starts before its window does.
    const Index call = run_.timeline.operations.call[operation];
    const Ns launch_ns = call == kNone ? time.start : run_.timeline.calls.start_ns[call];
    if (later != windows.end() && later->first - launch_ns < launch_ns - run_.timeline.windows[window].end_ns)
      window = later->second;
    stretch = static_cast<Index>(run_.repetitions.size()) + window;
  }
  Interval& span = spans_.try_emplace({group, stretch}, time).first->second;
  span = hull(span, time);
}

std::vector<std::vector<Interval>> TracedStretches::spans(std::size_t groups) const {
  std::vector<std::vector<Interval>> spans(groups);
  for (const auto& [key, span] : spans_) spans[key.first].push_back(span);
  return spans;
}

}  // namespace gpuwork
