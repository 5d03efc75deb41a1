// Where CUPTI is looked for, so that a process uses the copy that it has, if that will do.
#pragma once

#include <string>
#include <vector>

namespace gpuwork::capture {

/// Arguments for dlopen, the best first. They are the library that GPUWORK_CUPTI names; else the copies that the
/// process already has, and then those of NVIDIA's wheels and of toolkits.
std::vector<std::string> cupti_candidates();

}  // namespace gpuwork::capture
