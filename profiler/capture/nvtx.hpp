// Serves NVTX's functions. It does so without CUPTI, because a program's first range may precede all use of CUDA.
#pragma once

#include <cstdint>

namespace gpuwork::capture {

/// Points one copy of NVTX at this process's capture. Returns false if that copy is too old.
bool install_nvtx(const void* (*get_export_table)(std::uint32_t));

}  // namespace gpuwork::capture
