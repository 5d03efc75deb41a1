// Work whose traffic is known, for the live counters: adds of 64 Mi ints in four settings, and an upload of 1 GiB.
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <thread>

#include "gpuwork/cuda.hpp"

constexpr std::int64_t kCount = 64 << 20;
constexpr int kThreads = 256, kBlocks = kCount / kThreads;

__device__ std::int64_t element() { return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ void add(const int* a, const int* b, int* out) { out[element()] = a[element()] + b[element()]; }

__global__ void fill(int* values) { values[element()] = static_cast<int>(element() * 0x9e3779b97f4a7c15U >> 34); }
__global__ void add_plain(const int* a, const int* b, int* out) { add(a, b, out); }
__global__ void add_in_graph(const int* a, const int* b, int* out) { add(a, b, out); }
__global__ void add_after_pause(const int* a, const int* b, int* out) { add(a, b, out); }
__global__ void add_after_spin(const int* a, const int* b, int* out) { add(a, b, out); }

__global__ void spin(long long cycles) {
  for (const long long end = clock64() + cycles; clock64() < end;) continue;
}

int main() try {
  constexpr int kLaunches = 300, kNodes = 10;
  constexpr std::size_t kBytes = kCount * sizeof(int);
  const auto owner = gpuwork::make_stream();
  cudaStream_t stream = owner.get();
  std::array<int*, 3> arrays{};
  for (int*& array : arrays) {
    GPUWORK_CUDA(cudaMalloc(reinterpret_cast<void**>(&array), kBytes));
    fill<<<kBlocks, kThreads, 0, stream>>>(array);
  }
  const auto [a, b, out] = arrays;
  for (int i = 0; i < kLaunches; ++i) add_plain<<<kBlocks, kThreads, 0, stream>>>(a, b, out);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  GPUWORK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < kNodes; ++i) add_in_graph<<<kBlocks, kThreads, 0, stream>>>(a, b, out);
  GPUWORK_CUDA(cudaStreamEndCapture(stream, &graph));
  GPUWORK_CUDA(cudaGraphInstantiate(&runnable, graph, 0));
  for (int i = 0; i < kLaunches / kNodes; ++i) GPUWORK_CUDA(cudaGraphLaunch(runnable, stream));

  for (int i = 0; i < kLaunches; ++i) {
    GPUWORK_CUDA(cudaStreamSynchronize(stream));
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    add_after_pause<<<kBlocks, kThreads, 0, stream>>>(a, b, out);
  }
  for (int i = 0; i < kLaunches; ++i) {
    spin<<<64, 32, 0, stream>>>(700'000);
    add_after_spin<<<kBlocks, kThreads, 0, stream>>>(a, b, out);
  }

  void* pinned = nullptr;
  GPUWORK_CUDA(cudaMallocHost(&pinned, kBytes));
  for (int i = 0; i < 4; ++i) GPUWORK_CUDA(cudaMemcpyAsync(a, pinned, kBytes, cudaMemcpyHostToDevice, stream));
  GPUWORK_CUDA(cudaStreamSynchronize(stream));
  GPUWORK_CUDA(cudaGetLastError());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
