// Notes NCCL's collectives, which it describes in NVTX payloads. Its older versions name no communicator there.
#pragma once

#include <cstdint>
#include <span>

#include "profiler/capture/control.hpp"
#include "profiler/capture/payload_types.hpp"

namespace gpuwork::capture::payload {

/// Returns whether it is one of NCCL's schemas that name a communicator. `id` is as from `register_schema`.
bool register_nccl_schema(const void* domain, std::uint64_t id, const SchemaAttributes& attributes);

/// Takes the payloads of a range's push or pop. Those of other schemas are passed over.
void note_nccl_payloads(const void* domain, std::span<const Data> payloads, CaptureControl& capture);

}  // namespace gpuwork::capture::payload
