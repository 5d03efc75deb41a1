// Gives the parts of a summary their live counters.
#pragma once

#include "reports/summary/summary.hpp"

namespace gpuwork {

/// For the run, its devices, kernels, ranges and steps. The rest of the summary must be filled in.
void add_live_use(const Meter& meter, Summary& summary);

}  // namespace gpuwork
