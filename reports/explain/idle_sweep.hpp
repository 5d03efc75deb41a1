// Divides the idle time of any number of accounts among its causes, with one sweep through the timeline.
#pragma once

#include <span>
#include <vector>

#include "reports/explain/host_stacks.hpp"
#include "reports/measure/phases.hpp"

namespace gpuwork {

/// Each longest first.
struct LongestGaps {
  std::vector<Gap> whole, steady;
};

/// Adds the idle time between each account's operations to its `idle_ns`.
LongestGaps explain_idle_time(const Meter& meter, const HostStacks& stacks, const SteadyTimes& steady,
                              std::span<TimeAccount* const> accounts);

}  // namespace gpuwork
