// Serves the ranges and marks of NVTX's payload extension. They share their stacks and ids with the plain ones.
#pragma once

#include "profiler/capture/control.hpp"
#include "profiler/capture/payload_types.hpp"

namespace gpuwork::capture::payload {

using ExportTables = const void* (*)(std::uint32_t);

/// Remembers a copy of NVTX whose plain calls are served, in case it turns out to be NCCL's.
void note_nvtx_copy(ExportTables tables) noexcept;

/// Points one copy of the extension at `capture`. Any other extension is left as it is, and its calls do nothing.
void install(const Module& module, CaptureControl& capture) noexcept;

}  // namespace gpuwork::capture::payload
