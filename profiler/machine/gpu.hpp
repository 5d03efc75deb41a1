// Facts about a GPU, from CUDA and NVML.
#pragma once

#include <string>
#include <vector>

#include "reports/model/machine.hpp"
#include "reports/model/timeline.hpp"

namespace gpuwork {

/// Throws NoGpuError with the cause and the remedy if there is no driver, too old a driver or no GPU.
int count_gpus();

/// `ordinal` is CUDA's index. It makes no context. What only NVML knows is left out if NVML is missing.
Device describe_gpu(int ordinal);

/// The GPU's clocks, power, temperature and throttle reasons now; `time_ns` and `device` are left unset.
/// NVML is asked by UUID, because its indexes are not CUDA's.
Telemetry::Row read_gpu_state(const std::string& uuid);

/// The reasons in NVML's mask that slow a working GPU: "power cap", "thermal" and so on, but not being idle.
std::vector<std::string> throttle_reason_names(std::int64_t mask);

}  // namespace gpuwork
