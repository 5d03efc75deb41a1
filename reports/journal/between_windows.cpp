#include "reports/journal/between_windows.hpp"

#include <algorithm>

#include "reports/model/table.hpp"
#include "reports/model/traced_stretches.hpp"

namespace gpuwork::journal {

// Such work has no launch, since calls are traced only in windows.
void drop_work_between_windows(Run& run, const std::vector<Index>& launched_by_gpu) {
  if (!has_windows(run)) return;
  Timeline& timeline = run.timeline;
  std::vector<TimeSet> windows(run.processes.size());
  for (Index process = 0; process < std::ssize(windows); ++process) windows[process] = windows_of(timeline, process);
  const bool sampled = run.settings.contains("source");
  Operations& operations = timeline.operations;
  keep_rows_if(operations, [&](Index row) {
    const WorkKind kind = timeline.work_of(row).kind;
    const TimeSet& own = windows[timeline.stream_of(row).process];
    const bool always_traced = kind == WorkKind::graph || (sampled && kind == WorkKind::kernel);
    if (!always_traced || operations.call[row] != kNone || own.intervals().empty()) return true;
    const bool never_has_a_call = timeline.calls.size() == 0 || std::ranges::binary_search(launched_by_gpu, row);
    return never_has_a_call && own.within({operations.start_ns[row], operations.start_ns[row] + 1}) > 0;
  });
}

}  // namespace gpuwork::journal
