// Brings a timeline into the order and linkage that analyses rely on.
#pragma once

#include "reports/model/timeline.hpp"

namespace gpuwork {

/// Sorts every table by time (ranges that start together: the longer first; waits: by call), and derives
/// `operations.range` and `ranges.parent`. Every reader ends with it. It changes nothing in a normal timeline.
void normalize(Timeline& timeline);

}  // namespace gpuwork
