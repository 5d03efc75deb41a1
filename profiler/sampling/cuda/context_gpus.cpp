#include "profiler/sampling/cuda/context_gpus.hpp"

namespace gpuwork {
namespace {

/// Does nothing if the context cannot be entered any more.
void if_usable(CUcontext context, const auto& action) noexcept {
  try {
    const ContextScope scope(context);
    action();
  } catch (const CudaError&) {
    return;
  }
}

}  // namespace

ContextGpus::ContextGpus(const std::vector<GpuContext>& contexts, const std::vector<Device>& gpus) {
  for (const GpuContext& context : contexts)
    parts_.push_back({context.handle, CudaGpus(context.device, gpus.at(context.device).uuid, std::in_place)});
}

// Freeing memory with no context current would start one on the first GPU.
ContextGpus::~ContextGpus() {
  for (Part& part : parts_) if_usable(part.context, [&] { const CudaGpus freed = std::move(part.gpu); });
}

void ContextGpus::wait_until_idle() {
  for (Part& part : parts_) {
    const ContextScope scope(part.context);
    part.gpu.wait_until_idle();
  }
}

void ContextGpus::evict_caches() {
  for (Part& part : parts_) {
    const ContextScope scope(part.context);
    if (cudaCtxResetPersistingL2Cache() != cudaSuccess) cudaGetLastError();  // Not every GPU has such lines.
    part.gpu.evict_caches();
  }
}

Interval ContextGpus::time_empty_kernel() {
  const ContextScope scope(parts_.front().context);
  return parts_.front().gpu.time_empty_kernel();
}

void ContextGpus::drain() noexcept {
  for (Part& part : parts_) if_usable(part.context, [&] { part.gpu.drain(); });
}

}  // namespace gpuwork
