// Some kinds of tracing cannot be turned off between windows.
#pragma once

#include "reports/model/run.hpp"

namespace gpuwork::journal {

/// Drops the kernels that were traced there because instructions were sampled, and the graphs that were traced whole.
/// `launched_by_gpu` lists, in order, the operations that have no call even inside a window.
void drop_work_between_windows(Run& run, const std::vector<Index>& launched_by_gpu);

}  // namespace gpuwork::journal
