#include "reports/journal/between_windows.hpp"

#include <algorithm>
#include <map>

#include "reports/model/table.hpp"

namespace gpuwork::journal {

// Such work has no launch, since calls are traced only in windows.
void drop_work_between_windows(Run& run, const std::vector<Index>& launched_by_gpu) {
  if (!has_windows(run)) return;
  Timeline& timeline = run.timeline;
  std::map<Index, std::vector<Interval>> times;
  for (const Window& window : timeline.windows) times[window.process].push_back({window.start_ns, window.end_ns});
  const std::map<Index, TimeSet> windows(times.begin(), times.end());
  const bool sampled = run.settings.contains("source");
  Operations& operations = timeline.operations;
  keep_rows_if(operations, [&](Index row) {
    const WorkKind kind = timeline.work_of(row).kind;
    const auto own = windows.find(timeline.stream_of(row).process);
    const bool always_traced = kind == WorkKind::graph || (sampled && kind == WorkKind::kernel);
    if (!always_traced || operations.call[row] != kNone || own == windows.end()) return true;
    const bool never_has_a_call = timeline.calls.size() == 0 || std::ranges::binary_search(launched_by_gpu, row);
    return never_has_a_call && own->second.within({operations.start_ns[row], operations.start_ns[row] + 1}) > 0;
  });
}

}  // namespace gpuwork::journal
