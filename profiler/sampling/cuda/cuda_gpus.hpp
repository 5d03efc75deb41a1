// The GPUs that the sampler and the controls work on, through the CUDA runtime.
#pragma once

#include <utility>
#include <vector>

#include "gpuwork/cuda.hpp"
#include "profiler/sampling/gpus.hpp"

namespace gpuwork {

using DeviceMemory = std::unique_ptr<void, Release<cudaFree>>;

class CudaGpus final : public Gpus {
 public:
  /// `devices` are CUDA's indexes, and `first_uuid` names the first. That one is current after each call here.
  CudaGpus(const std::vector<int>& devices, std::string first_uuid);
  /// One GPU, in whichever of its contexts is current at each call. It makes none current itself.
  CudaGpus(int device, std::string uuid, std::in_place_t /*tag*/) : devices_{device}, first_uuid_(std::move(uuid)) {}

  void wait_until_idle() override;
  void evict_caches() override;
  Telemetry::Row read_state() override;
  Interval time_empty_kernel() override;
  void drain() noexcept override { cudaDeviceSynchronize(); }

 private:
  template <class Action>
  void on_each(Action action) const;

  std::vector<int> devices_;
  std::string first_uuid_;
  std::vector<std::pair<DeviceMemory, std::size_t>> eviction_buffers_;
};

class CudaControlGpu final : public ControlGpu {
 public:
  /// On the current device.
  CudaControlGpu();

  /// False after a benchmark has reset the device.
  [[nodiscard]] bool is_intact() const;

  void* device_memory() override { return device_.get(); }
  char* pinned_memory() override { return static_cast<char*>(pinned_.get()); }
  void on_new_stream(const std::function<void()>& work) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void spin(std::int64_t cycles) override;
  void wait_for_stream() override;

 private:
  DeviceMemory device_;
  std::unique_ptr<void, Release<cudaFreeHost>> pinned_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace gpuwork
