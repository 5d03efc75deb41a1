// One copy of any number of bytes, with its buffers and its check.
#pragma once

#include <cstdint>

#include "workloads/support/memory.hpp"

namespace gpuwork::workloads {

/// Buffers are whole words, so the rest of the last word must keep its poison.
struct CopiedWords {
  std::int64_t bytes;

  [[nodiscard]] std::int64_t count() const { return divide_up(bytes, 8); }
  std::uint64_t operator()(std::int64_t i) const {
    return i < bytes / 8 ? kWordA(i) : kWordA(i) | (~std::uint64_t{0} << (bytes % 8 * 8));
  }
};

/// Between the host and the GPU that is current when it is made.
class HostCopy {
 public:
  HostCopy(std::int64_t bytes, HostMemory memory, bool upload)
      : words_{bytes}, arrays_(words_.count(), memory), upload_(upload) {}

  void fill() const { upload_ ? fill_with(arrays_.host.values(), kWordA) : arrays_.device.fill(kWordA); }
  void poison(cudaStream_t stream) const { upload_ ? arrays_.device.poison(stream) : arrays_.host.poison(); }
  [[nodiscard]] bool check() const {
    return upload_ ? arrays_.device.check("word", words_) : check_values("word", arrays_.host.values(), words_);
  }
  void run(cudaStream_t stream) const {
    void* host = arrays_.host.data();
    void* device = arrays_.device.data();
    GPUWORK_CUDA(cudaMemcpyAsync(upload_ ? device : host, upload_ ? host : device, words_.bytes,
                                 upload_ ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost, stream));
  }

 private:
  CopiedWords words_;
  Mirror<std::uint64_t> arrays_;
  bool upload_;
};

/// Within the current GPU.
class DeviceCopy {
 public:
  explicit DeviceCopy(std::int64_t bytes) : words_{bytes}, from_(words_.count()), to_(words_.count()) {}

  void fill() const { from_.fill(kWordA); }
  void poison(cudaStream_t stream) const { to_.poison(stream); }
  [[nodiscard]] bool check() const { return to_.check("word", words_); }
  void run(cudaStream_t stream) const {
    GPUWORK_CUDA(cudaMemcpyAsync(to_.data(), from_.data(), words_.bytes, cudaMemcpyDeviceToDevice, stream));
  }

 private:
  CopiedWords words_;
  DeviceArray<std::uint64_t> from_, to_;
};

}  // namespace gpuwork::workloads
