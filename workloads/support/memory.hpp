// Uninitialised arrays on the host and on the GPU, and copies between them.
#pragma once

#include <cstring>
#include <gpuwork/gpuwork.hpp>
#include <memory>
#include <span>

#include "workloads/support/parts.hpp"
#include "workloads/support/patterns.hpp"

namespace gpuwork::workloads {

/// `registered` is ordinary memory that was pinned afterwards.
enum class HostMemory : std::uint8_t { pageable, pinned, registered };

using Allocation = std::unique_ptr<void, void (*)(void*)>;
Allocation allocate_host(std::size_t bytes, HostMemory memory);
Allocation allocate_device(std::size_t bytes);

template <class Value>
class HostArray {
 public:
  HostArray(std::int64_t n, HostMemory memory) : memory_(allocate_host(n * sizeof(Value), memory)), n_(n) {}

  [[nodiscard]] Value* data() const { return static_cast<Value*>(memory_.get()); }
  [[nodiscard]] std::span<Value> values() const { return {data(), static_cast<std::size_t>(n_)}; }
  void poison() const { std::memset(memory_.get(), kPoison, n_ * sizeof(Value)); }

 private:
  Allocation memory_;
  std::int64_t n_;
};

/// On the GPU that is current when it is made.
template <class Value>
class DeviceArray {
 public:
  explicit DeviceArray(std::int64_t n) : memory_(allocate_device(n * sizeof(Value))), n_(n) {}

  [[nodiscard]] Value* data() const { return static_cast<Value*>(memory_.get()); }
  void poison(cudaStream_t stream) const { GPUWORK_CUDA(cudaMemsetAsync(data(), kPoison, n_ * sizeof(Value), stream)); }

  /// `host` is the address of the host's element 0.
  void upload(const Value* host, Part part, cudaStream_t stream) const {
    GPUWORK_CUDA(cudaMemcpyAsync(data() + part.first, host + part.first, part.count * sizeof(Value),
                                 cudaMemcpyHostToDevice, stream));
  }
  void download(Value* host, Part part, cudaStream_t stream) const {
    GPUWORK_CUDA(cudaMemcpyAsync(host + part.first, data() + part.first, part.count * sizeof(Value),
                                 cudaMemcpyDeviceToHost, stream));
  }

  template <class Pattern>
  void fill(Pattern pattern) const {
    in_pieces([&](std::span<Value> piece, std::int64_t first) {
      fill_with(piece, pattern, first);
      GPUWORK_CUDA(cudaMemcpy(data() + first, piece.data(), piece.size_bytes(), cudaMemcpyHostToDevice));
    });
  }

  template <class Pattern>
  [[nodiscard]] bool check(std::string_view name, Pattern expected) const {
    in_pieces([&](std::span<Value> piece, std::int64_t first) {
      GPUWORK_CUDA(cudaMemcpy(piece.data(), data() + first, piece.size_bytes(), cudaMemcpyDeviceToHost));
      check_values(name, piece, expected, first);
    });
    return true;
  }

 private:
  /// Goes through one small buffer, because faulting in a host copy of a large array takes longer than its benchmark.
  template <class Visit>
  void in_pieces(Visit visit) const {
    const std::int64_t size = std::min<std::int64_t>(n_, 2 * kMi / sizeof(Value));
    const HostArray<Value> staging(size, HostMemory::pinned);
    for (const Part part : split_by_size(n_, size)) visit(staging.values().first(part.count), part.first);
  }

  Allocation memory_;
  std::int64_t n_;
};

/// An array with a copy on either side.
template <class Value>
struct Mirror {
  HostArray<Value> host;
  DeviceArray<Value> device;

  Mirror(std::int64_t n, HostMemory memory) : host(n, memory), device(n) {}
  void upload(Part part, cudaStream_t stream) const { device.upload(host.data(), part, stream); }
  void download(Part part, cudaStream_t stream) const { device.download(host.data(), part, stream); }
  void poison(cudaStream_t stream) const {
    device.poison(stream);
    host.poison();
  }
};

/// Makes an array, or a struct of arrays, in the phase "allocate".
template <class Arrays, class... Arguments>
Arrays allocate(Arguments&&... arguments) {
  const ScopedPhase scope("allocate");
  return Arrays(std::forward<Arguments>(arguments)...);
}

/// Times an object that has `run`, `poison` and `check`.
template <class Load>
void measure_load(benchmark::State& state, const Load& load, MeasureOptions options = {}) {
  options.poison = [&](cudaStream_t stream) { load.poison(stream); };
  options.check = [&] { return load.check(); };
  measure(state, options, [&](cudaStream_t stream) { load.run(stream); });
}

/// For `Needs`: so many bytes on the GPU and on the host for each unit of a parameter.
inline auto bytes_per(const char* parameter, double device_bytes, double host_bytes) {
  return [=](const ParamLookup& value_of) {
    const auto units = static_cast<double>(value_of(parameter));
    return MemoryNeed{units * device_bytes, units * host_bytes};
  };
}

}  // namespace gpuwork::workloads
