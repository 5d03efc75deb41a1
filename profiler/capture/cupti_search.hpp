// Where CUPTI is looked for, so that a process does not end up with two copies.
#pragma once

#include <string>
#include <vector>

namespace gpuwork::capture {

/// Arguments for dlopen, the best first. They are the library that GPUWORK_CUPTI names; else only the copies that the
/// process already has; else those of NVIDIA's wheels and of toolkits.
std::vector<std::string> cupti_candidates();

}  // namespace gpuwork::capture
