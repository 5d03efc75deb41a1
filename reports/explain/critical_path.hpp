// The chain of work, launches and waits that set when the last operation ended.
#pragma once

#include "reports/explain/dependencies.hpp"

namespace gpuwork {

/// It lies between the first operation's start and the last one's end.
/// The path leaves out the time in `untraced`, in which no work runs.
CriticalPath find_critical_path(const Timeline& timeline, const IdleCauses& causes, const Dependencies& graph,
                                const TimeSet& untraced);

}  // namespace gpuwork
