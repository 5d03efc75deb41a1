// The GPUs of a benchmark whose program has made the contexts.
#pragma once

#include <list>

#include "profiler/sampling/cuda/contexts.hpp"
#include "profiler/sampling/cuda/cuda_gpus.hpp"
#include "reports/model/machine.hpp"

namespace gpuwork {

/// Each call leaves the thread's current context as it was. Eviction includes the lines that persist in L2.
class ContextGpus final : public Gpus {
 public:
  /// `gpus` are by CUDA's index. Without a context, it can only wait.
  ContextGpus(const std::vector<GpuContext>& contexts, const std::vector<Device>& gpus);
  ~ContextGpus() override;
  ContextGpus(const ContextGpus&) = delete;
  ContextGpus& operator=(const ContextGpus&) = delete;

  void wait_until_idle() override;
  void evict_caches() override;
  Telemetry::Row read_state() override { return parts_.front().gpu.read_state(); }
  Interval time_empty_kernel() override;
  void drain() noexcept override;

 private:
  struct Part {
    CUcontext context;
    CudaGpus gpu;
  };

  std::list<Part> parts_;
};

}  // namespace gpuwork
