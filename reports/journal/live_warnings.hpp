// What a whole recording shows to be wrong with its live counters.
#pragma once

#include <string>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork::journal {

/// That the samples hold work which the timeline lacks, and that the GPU's clock seems to be held. The run must be
/// normalized and unfiltered, and its first reading of telemetry must be from before the sampling.
std::vector<std::string> live_warnings(const Run& run);

}  // namespace gpuwork::journal
