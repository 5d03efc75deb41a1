// Some kinds of tracing cannot be turned off between windows.
#pragma once

#include "reports/model/run.hpp"

namespace gpuwork::journal {

/// Drops the kernels that were traced there because instructions were sampled, and the graphs that were traced whole.
void drop_work_between_windows(Run& run);

}  // namespace gpuwork::journal
