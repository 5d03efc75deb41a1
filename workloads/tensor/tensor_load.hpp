// A checked product of two random matrices on the tensor cores of the current GPU.
#pragma once

#include "workloads/support/memory.hpp"
#include "workloads/tensor/matmul.hpp"
#include "workloads/tensor/spots.hpp"

namespace gpuwork::workloads {

/// Of the current GPU: 89 for 8.9.
int current_capability();

class TensorLoad {
 public:
  /// Throws NotOffered if the GPU or the library lacks the format, or there is no library.
  TensorLoad(const TensorFormat& format, std::int64_t side);

  [[nodiscard]] std::int64_t flops() const { return 2 * side_ * side_ * side_; }
  void run(cudaStream_t stream) const { matmul_.run(a_.data(), b_.data(), result_.data(), workspace_.data(), stream); }
  void poison(cudaStream_t stream) const { result_.poison(stream); }
  /// Holds some elements against the host's.
  [[nodiscard]] bool check(cudaStream_t stream = nullptr) const;
  /// Adds a checksum of the whole result to a word on the GPU.
  void add_checksum(cudaStream_t stream, std::uint64_t* sum) const;

 private:
  using Words = DeviceArray<std::uint64_t>;

  [[nodiscard]] std::int64_t matrix_words(const Encoding& encoding) const {
    return side_ * side_ / encoding.per_word();
  }
  [[nodiscard]] std::int64_t scale_words() const { return format_.block_scaled ? matrix_words(kE4m3) / 16 : 1; }

  TensorFormat format_;
  std::int64_t side_;
  Words scales_{scale_words()};
  Matmul matmul_{cublaslt(), format_, side_, scales_.data()};
  Words a_{matrix_words(format_.operand)}, b_{matrix_words(format_.operand)}, result_{matrix_words(format_.result)};
  DeviceArray<std::byte> workspace_{kWorkspaceBytes};
  std::vector<SpotColumn> spots_;
};

}  // namespace gpuwork::workloads
