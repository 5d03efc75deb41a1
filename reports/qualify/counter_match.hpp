// Which of a kernel's timed launch shapes each set of its counters belongs to.
#pragma once

#include <optional>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

/// For each of the distinct `shapes`, its counters: several sets if different code has that shape. A set that could
/// belong to more than one shape goes to none.
std::vector<std::vector<const KernelCounters*>> match_counters(const std::vector<std::optional<LaunchShape>>& shapes,
                                                               const std::vector<const KernelCounters*>& counted);

}  // namespace gpuwork
