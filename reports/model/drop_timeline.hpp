// Makes a run small enough to keep as a baseline.
#pragma once

#include "reports/model/run.hpp"

namespace gpuwork {

/// Drops the timeline and the benchmarks' single values. Medians, quartiles and counts stay.
void drop_timeline(Run& run);

}  // namespace gpuwork
