// A benchmark program with two versions. With PLANTED set, every row but `untouched` is changed as a careless commit
// might change it, under the same name.
#include <cstdlib>
#include <cstring>
#include <vector>

#include "gpuwork/gpuwork.hpp"

__global__ void scale(float* values, std::size_t count) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) values[i] *= 2;
}

__global__ void fetch(const float4* from, float4* to, std::size_t count) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) to[i] = from[i];
}

namespace {

constexpr std::size_t kMi = 1 << 20;
const bool planted = std::getenv("PLANTED") != nullptr;

/// The same number of bytes on the GPU and on the host.
class Buffers {
 public:
  explicit Buffers(std::size_t bytes, bool pageable = false) : bytes_(bytes), pageable_(pageable ? bytes : 0, 1) {
    void* memory = nullptr;
    GPUWORK_CUDA(cudaMalloc(&memory, bytes));
    device_.reset(memory);
    GPUWORK_CUDA(cudaMemset(memory, 0, bytes));
    if (pageable) return;
    GPUWORK_CUDA(cudaMallocHost(&memory, bytes));
    pinned_.reset(memory);
    std::memset(memory, 1, bytes);
  }

  void* host() { return pinned_ ? pinned_.get() : pageable_.data(); }
  void* device() { return device_.get(); }
  void upload(cudaStream_t stream) {
    GPUWORK_CUDA(cudaMemcpyAsync(device(), host(), bytes_, cudaMemcpyHostToDevice, stream));
  }
  void download(cudaStream_t stream) {
    GPUWORK_CUDA(cudaMemcpyAsync(host(), device(), bytes_, cudaMemcpyDeviceToHost, stream));
  }
  void compute(int blocks, cudaStream_t stream) {
    scale<<<blocks, 256, 0, stream>>>(static_cast<float*>(device()), bytes_ / sizeof(float));
  }

 private:
  std::size_t bytes_;
  std::vector<char> pageable_;
  std::unique_ptr<void, gpuwork::Release<cudaFreeHost>> pinned_;
  std::unique_ptr<void, gpuwork::Release<cudaFree>> device_;
};

void made_pageable(benchmark::State& state) {
  Buffers buffers(state.range(0), planted);
  gpuwork::measure(state, [&](cudaStream_t stream) { buffers.upload(stream); });
}

void extra_copy(benchmark::State& state) {
  Buffers buffers(4 * kMi);
  gpuwork::measure(state, [&](cudaStream_t stream) {
    for (int i = 0; i < (planted ? 3 : 2); ++i) buffers.upload(stream);
    buffers.compute(1024, stream);
  });
}

void smaller_grid(benchmark::State& state) {
  Buffers buffers(64 * kMi);
  gpuwork::measure(state, [&](cudaStream_t stream) { buffers.compute(planted ? 512 : 1024, stream); });
}

/// A kernel takes a part of the link, so the upload is slower although no count, size or shape has changed.
void contended_upload(benchmark::State& state) {
  Buffers buffers(16 * kMi);
  Buffers fetched(4 * kMi);
  const gpuwork::UniqueStream beside = gpuwork::make_stream();
  gpuwork::measure(state, [&](cudaStream_t stream) {
    buffers.upload(stream);
    fetch<<<64, 256, 0, beside.get()>>>(static_cast<float4*>(fetched.host()), static_cast<float4*>(fetched.device()),
                                        planted ? 4 * kMi / sizeof(float4) : 0);
  });
}

void untouched(benchmark::State& state) {
  Buffers buffers(state.range(0), gpuwork::choice(state, "memory") == "pageable");
  gpuwork::measure(state, [&](cudaStream_t stream) {
    buffers.upload(stream);
    buffers.compute(1024, stream);
    buffers.download(stream);
  });
}

GPUWORK_BENCHMARK(made_pageable)->Param("bytes", {200'000, 64 * kMi});
GPUWORK_BENCHMARK(extra_copy);
GPUWORK_BENCHMARK(smaller_grid);
GPUWORK_BENCHMARK(contended_upload)->Tracing(gpuwork::TracingMode::concurrent);
GPUWORK_BENCHMARK(untouched)->Choice("memory", {"pinned", "pageable"})->Param("bytes", {16 * kMi});

}  // namespace
