// Indexes and checked launches for the kernels.
#pragma once

#include <cstdint>
#include <gpuwork/cuda.hpp>

namespace gpuwork::workloads {

__device__ inline std::int64_t thread_index() { return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline std::int64_t grid_size() { return std::int64_t{gridDim.x} * blockDim.x; }

/// As many values as one load or store can move.
template <class Value>
struct alignas(16) Pack {
  static constexpr int kSize = 16 / sizeof(Value);
  Value values[kSize];
};

template <class... Parameters, class... Arguments>
void launch_kernel(void (*kernel)(Parameters...), std::int64_t blocks, int threads, cudaStream_t stream,
                   Arguments... arguments) {
  kernel<<<static_cast<unsigned>(blocks), threads, 0, stream>>>(arguments...);
  check_cuda(cudaGetLastError(), "kernel launch");
}

}  // namespace gpuwork::workloads
