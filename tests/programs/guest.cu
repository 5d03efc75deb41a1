// CUDA programs with known GPU work, to be recorded by the tests: `guest NAME [COUNT]`.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <functional>
#include <map>
#include <thread>
#include <vector>

#include "gpuwork/cuda.hpp"

__global__ void nothing() {}

__global__ void wait_ns(unsigned long long ns) {
  unsigned long long start = 0;
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < ns);
}

__global__ void increment(char* bytes) { ++bytes[blockIdx.x * blockDim.x + threadIdx.x]; }

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;
constexpr std::size_t kMiB = 1 << 20;
long count = 0;

void launch(long launches, cudaStream_t stream = nullptr) {
  for (long i = 0; i < launches; ++i) nothing<<<1, 32, 0, stream>>>();
  GPUWORK_CUDA(cudaGetLastError());
}

void finish() { GPUWORK_CUDA(cudaDeviceSynchronize()); }

template <class Allocate>
char* allocated(Allocate allocate, std::size_t bytes) {
  void* memory = nullptr;
  GPUWORK_CUDA(allocate(&memory, bytes));
  return static_cast<char*>(memory);
}

char* on_device(std::size_t bytes) {
  return allocated([](void** memory, std::size_t size) { return cudaMalloc(memory, size); }, bytes);
}

char* pinned(std::size_t bytes) {
  return allocated([](void** memory, std::size_t size) { return cudaMallocHost(memory, size); }, bytes);
}

/// Keeps the queue full of 1 ms kernels (or waits after each, with a COUNT of 1), and is killed after 2.5 s.
void steady_then_killed() {
  launch(3000);
  finish();
  for (const auto start = Clock::now(); Clock::now() - start < 2500ms;) {
    wait_ns<<<1, 32>>>(1'000'000);
    if (count == 1) finish();
  }
  std::printf("%ld\n", std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
  std::fflush(stdout);
  std::raise(SIGKILL);
}

/// A 2D upload of 1,000 x 100 bytes, a batch of 8 uploads of 4 KiB, a failed allocation, and a stream that waits.
void mixed() {
  char* device = on_device(4 * kMiB);
  char* host = pinned(kMiB);
  const auto first = gpuwork::make_stream();
  const auto second = gpuwork::make_stream();
  GPUWORK_CUDA(cudaMemcpy2D(device, 1024, host, 1000, 1000, 100, cudaMemcpyHostToDevice));
  std::vector<void*> targets;
  std::vector<void*> sources;
  std::vector<std::size_t> sizes(8, 4096);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    targets.push_back(device + 8192 * i);
    sources.push_back(host + 8192 * i);
  }
  cudaMemcpyAttributes attributes{.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
  std::size_t from = 0;
#if CUDART_VERSION >= 13000
  GPUWORK_CUDA(cudaMemcpyBatchAsync(targets.data(), sources.data(), sizes.data(), sizes.size(), &attributes, &from, 1,
                                    first.get()));
#else
  GPUWORK_CUDA(cudaMemcpyBatchAsync(targets.data(), sources.data(), sizes.data(), sizes.size(), &attributes, &from, 1,
                                    nullptr, first.get()));
#endif
  void* never = nullptr;
  if (cudaMalloc(&never, std::size_t{1} << 50) != cudaSuccess) cudaGetLastError();

  const auto done = gpuwork::make_event();
  wait_ns<<<dim3(2, 3, 4), dim3(32, 2), 512, first.get()>>>(200'000);
  GPUWORK_CUDA(cudaEventRecord(done.get(), first.get()));
  GPUWORK_CUDA(cudaStreamWaitEvent(second.get(), done.get()));
  launch(1, second.get());
  GPUWORK_CUDA(cudaMemsetAsync(device, 0, kMiB, second.get()));
  GPUWORK_CUDA(cudaEventSynchronize(done.get()));
  GPUWORK_CUDA(cudaStreamSynchronize(second.get()));
  GPUWORK_CUDA(cudaFree(on_device(2 * kMiB)));
  GPUWORK_CUDA(cudaFree(on_device(kMiB)));
  finish();
}

/// A kernel of 5 ms, in clusters of 2 blocks where the GPU has them, for whose end the host asks in a loop.
void polled() {
  int has_clusters = 0;
  GPUWORK_CUDA(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0));
  cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{dim3(4), dim3(32), 0, nullptr, &cluster, has_clusters != 0 ? 1U : 0U};
  GPUWORK_CUDA(cudaLaunchKernelEx(&config, wait_ns, 5'000'000));
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) {
  }
}

/// 2 MiB go to the GPU and come back.
void managed() {
  char* bytes = allocated([](void** memory, std::size_t size) { return cudaMallocManaged(memory, size); }, 2 * kMiB);
  std::fill_n(bytes, 2 * kMiB, 1);
  increment<<<2 * kMiB / 256, 256>>>(bytes);
  finish();
  if (std::count(bytes, bytes + 2 * kMiB, 2) != 2 * kMiB) std::exit(1);
  GPUWORK_CUDA(cudaFree(bytes));
}

/// Three times: 5 launches, 7 in the range "hot", and 11 between cudaProfilerStart and cudaProfilerStop.
void marked() {
  for (int i = 0; i < 3; ++i) {
    launch(5);
    nvtxRangePushA("hot");
    wait_ns<<<1, 32>>>(2'000'000);  // So that the range's work is still queued when it ends.
    launch(6);
    nvtxRangePop();
    GPUWORK_CUDA(cudaProfilerStart());
    launch(11);
    GPUWORK_CUDA(cudaProfilerStop());
  }
  finish();
}

/// Four threads launch for COUNT milliseconds.
void threads() {
  finish();
  std::vector<std::jthread> pool(4);
  for (std::jthread& thread : pool) {
    thread = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) launch(1, cudaStreamPerThread);
      GPUWORK_CUDA(cudaStreamSynchronize(cudaStreamPerThread));
    });
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(count));
}

/// For COUNT milliseconds, kernels of 100 us and memsets keep the queue full, so that the thread is mostly in a call.
void queued() {
  char* memory = on_device(kMiB);
  for (const auto end = Clock::now() + std::chrono::milliseconds(count); Clock::now() < end;) {
    wait_ns<<<1, 32>>>(100'000);
    GPUWORK_CUDA(cudaMemsetAsync(memory, 0, 4096));
  }
  finish();
}

void launch_every(std::chrono::microseconds gap, Clock::time_point end) {
  for (auto next = Clock::now(); next < end; next += gap) {
    launch(1);
    while (Clock::now() < next) {
    }
  }
}

/// For COUNT milliseconds, two threads at once make 10,000 launches a second each.
void pair() {
  finish();
  const auto end = Clock::now() + std::chrono::milliseconds(count);
  const std::jthread other([end] { launch_every(std::chrono::microseconds(101), end); });
  launch_every(std::chrono::microseconds(100), end);
}

/// As many launches, by threads that take turns, as PyTorch's forward and backward passes do.
void relay() {
  finish();
  const auto turn = [] { launch_every(std::chrono::microseconds(50), Clock::now() + std::chrono::milliseconds(5)); };
  for (const auto end = Clock::now() + std::chrono::milliseconds(count); Clock::now() < end;) {
    turn();
    std::jthread(turn).join();
  }
}

__global__ void add(int* sum, int amount) { *sum += amount; }

/// A graph of 3 kernels, replayed COUNT times.
void replays() {
  const auto stream = gpuwork::make_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  GPUWORK_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  launch(3, stream.get());
  GPUWORK_CUDA(cudaStreamEndCapture(stream.get(), &graph));
  GPUWORK_CUDA(cudaGraphInstantiate(&runnable, graph, 0));
  for (long i = 0; i < count; ++i) GPUWORK_CUDA(cudaGraphLaunch(runnable, stream.get()));
  finish();
}

/// Replays a graph COUNT times, as often again after a change, and as often one that allocates. Fails unless their
/// kernels have added up to the right sum.
void odd_graphs() {
  const auto stream = gpuwork::make_stream();
  int* sum = nullptr;
  GPUWORK_CUDA(cudaMallocHost(&sum, sizeof *sum));
  *sum = 0;
  const auto capture = [&](int amount, bool allocates) {
    cudaGraph_t graph = nullptr;
    void* memory = nullptr;
    GPUWORK_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
    if (allocates) GPUWORK_CUDA(cudaMallocAsync(&memory, 4096, stream.get()));
    add<<<1, 1, 0, stream.get()>>>(sum, amount);
    if (allocates) GPUWORK_CUDA(cudaFreeAsync(memory, stream.get()));
    GPUWORK_CUDA(cudaStreamEndCapture(stream.get(), &graph));
    return graph;
  };
  cudaGraphExec_t runnable = nullptr;
  const auto replay = [&] {
    for (long i = 0; i < count; ++i) GPUWORK_CUDA(cudaGraphLaunch(runnable, stream.get()));
  };
  GPUWORK_CUDA(cudaGraphInstantiate(&runnable, capture(1, false), 0));
  replay();
  cudaGraphExecUpdateResultInfo update{};
  GPUWORK_CUDA(cudaGraphExecUpdate(runnable, capture(10, false), &update));
  replay();
  GPUWORK_CUDA(cudaGraphExecDestroy(runnable));
  GPUWORK_CUDA(cudaGraphInstantiate(&runnable, capture(100, true), 0));
  replay();
  finish();
  if (*sum != 111 * count) throw std::runtime_error("the sum is " + std::to_string(*sum));
}

/// COUNT launches; prints the time of each and the peak of resident memory.
void launches() {
  finish();
  const auto start = Clock::now();
  launch(count);
  finish();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("launch_us %.3f peak_kb %ld\n",
              std::chrono::duration<double, std::micro>(Clock::now() - start).count() / count, usage.ru_maxrss);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> programs{
      {"steady_then_killed", steady_then_killed},
      {"mixed", mixed},
      {"polled", polled},
      {"managed", managed},
      {"marked", marked},
      {"threads", threads},
      {"queued", queued},
      {"pair", pair},
      {"relay", relay},
      {"replays", replays},
      {"odd_graphs", odd_graphs},
      {"launches", launches},
      {"probe", finish},
  };
  if (argc < 2 || !programs.contains(argv[1])) return 2;
  count = argc > 2 ? std::stol(argv[2]) : 0;
  try {
    programs.at(argv[1])();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
