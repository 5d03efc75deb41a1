// What NVML's mask of throttle reasons means.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpuwork {

/// The reasons in NVML's mask that slow a working GPU: "power cap", "thermal" and so on, but not being idle.
std::vector<std::string> throttle_reason_names(std::int64_t mask);

}  // namespace gpuwork
