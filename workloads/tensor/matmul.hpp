// One product of square matrices as cuBLASLt describes it, with the algorithm that computes it.
#pragma once

#include <memory>

#include "workloads/tensor/formats.hpp"

namespace gpuwork::workloads {

template <class Object>
using LtOwner = std::unique_ptr<Object, lt::Status (*)(Object*)>;

/// What NVIDIA recommends for Hopper and Blackwell, and more than older GPUs use.
inline constexpr std::uint64_t kWorkspaceBytes = 32 << 20;

/// Making it needs no GPU.
struct MatmulDescription {
  /// `scales` serves both operands of a block-scaled format.
  MatmulDescription(const CublasLt& library, const TensorFormat& format, std::int64_t side, const void* scales);

  LtOwner<lt::Operation> operation;
  LtOwner<lt::Layout> operand, result;
  LtOwner<lt::Preference> preference;
};

/// For the GPU that is current when it is made and when it runs.
class Matmul {
 public:
  /// Takes the library's first proposal, as frameworks do. A choice by timing could differ between processes, and
  /// `compare` would see other kernels. Throws NotOffered if there is none.
  Matmul(const CublasLt& library, const TensorFormat& format, std::int64_t side, const void* scales);

  /// The workspace has kWorkspaceBytes. All four must start on a multiple of 256 bytes, as CUDA's allocations do.
  void run(const void* a, const void* b, void* result, void* workspace, cudaStream_t stream) const;

 private:
  const CublasLt* library_;
  bool is_integer_;
  MatmulDescription description_;
  LtOwner<lt::Handle> handle_;
  lt::Algorithm algorithm_{};
};

}  // namespace gpuwork::workloads
