// The soak's load on the tensor cores: products without a rest, each of which is checked in full.
#pragma once

#include <array>

#include "workloads/tensor/tensor_load.hpp"

namespace gpuwork::workloads {

/// In BF16, or in FP16 on a GPU without that.
class TensorRound {
 public:
  /// On the current GPU. Throws NotOffered as TensorLoad does.
  TensorRound();

  /// Runs the products, waits for them, and returns their operations per second.
  double run(cudaStream_t stream) const;
  /// cuBLASLt repeats a product bit for bit, so each must have the checksum of the very first. That one stands or
  /// falls with the last, of which some elements are held against the host's. Throws WrongResult.
  void check(cudaStream_t stream) const;

 private:
  static constexpr int kProducts = 32;

  struct Timer {
    UniqueEvent start = make_event(cudaEventDefault), stop = make_event(cudaEventDefault);
  };

  void clear(cudaStream_t stream) const;
  [[nodiscard]] std::span<std::uint64_t> checksums(cudaStream_t stream) const;

  TensorLoad load_;
  std::array<Timer, kProducts> timers_;
  Mirror<std::uint64_t> sums_{kProducts, HostMemory::pinned};
  std::uint64_t first_sum_ = 0;
};

}  // namespace gpuwork::workloads
