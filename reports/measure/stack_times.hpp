// The GPU time that each call stack launched.
#pragma once

#include <functional>
#include <vector>

#include "reports/measure/groupings.hpp"

namespace gpuwork {

struct StackTime {
  Index stack = kNone;  ///< kNone for the work that has none.
  Index work = kNone;   ///< The first of the timeline's works with its name.
  WorkSum sum;
};

/// By stack, and then by work. The run must be normalized.
std::vector<StackTime> gpu_time_by_stack(const Run& run, const std::function<bool(Index operation)>& counts = {});

}  // namespace gpuwork
