// The calls of CUDA's driver that counting needs. All but the first act on the current context.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpuwork::counters {

/// Starts the driver, without a context. The position of a UUID is CUDA's index. Throws std::runtime_error.
std::vector<std::string> visible_gpu_uuids();

/// False if the context has failed.
bool wait_for_gpu();

/// Leaves the L2 cache with nothing of the program's, and nothing to write back. False if that could not be done, as
/// when the GPU's memory is full.
bool clean_l2_cache();

/// `function` may be a CUkernel.
std::optional<std::int64_t> function_attribute(CUfunction function, CUfunction_attribute which);

}  // namespace gpuwork::counters
