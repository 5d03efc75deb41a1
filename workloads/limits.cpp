// The limits of one GPU: memory and L2 bandwidth, arithmetic, and the latency of launches and graphs.
#include <bit>

#include "workloads/support/loads.hpp"

namespace gpuwork::workloads {
namespace {

void measure_reads(benchmark::State& state, const ReadLoad& load) {
  load.fill(nullptr);
  GPUWORK_CUDA(cudaDeviceSynchronize());
  measure_load(state, load, {.bytes = load.bytes()});
}

void limit_memory(benchmark::State& state) { measure_reads(state, ReadLoad(param(state, "bytes"), 1)); }
GPUWORK_BENCHMARK(limit_memory)->Param("bytes", {2048 * kMi})->Needs(bytes_per("bytes", 1, 0));

void limit_l2(benchmark::State& state) {
  // A large L2 cache has two halves, and each keeps its own copy of what all multiprocessors read.
  const auto third = static_cast<std::uint64_t>(current_gpu_attribute(cudaDevAttrL2CacheSize) / 3);
  const auto bytes = static_cast<std::int64_t>(std::bit_floor(third));
  measure_reads(state, ReadLoad(bytes, 4096 * kMi / bytes));
}
GPUWORK_BENCHMARK(limit_l2)->Cache(CacheMode::warm);

template <class Real>
void limit_arithmetic(benchmark::State& state) {
  const FmaLoad<Real> load(static_cast<int>(param(state, "rounds")));
  measure_load(state, load, {.flops = load.flops()});
}
constexpr Bounds kRoundBounds{1, 10'000};
GPUWORK_BENCHMARK(limit_arithmetic<float>)->Name("limit_fp32")->Param("rounds", {64}, kRoundBounds);
GPUWORK_BENCHMARK(limit_arithmetic<double>)->Name("limit_fp64")->Param("rounds", {32}, kRoundBounds);

/// `launch(stream)` must increment the counter `launches` times.
template <class LaunchAll>
void measure_increments(benchmark::State& state, const DeviceArray<int>& counter, int launches, LaunchAll launch) {
  const auto from_poison = [=](std::int64_t) { return launches - 1; };
  measure(state,
          {.poison = [&](cudaStream_t stream) { counter.poison(stream); },
           .check = [&] { return counter.check("counter", from_poison); }},
          launch);
}

void limit_launch(benchmark::State& state) {
  const DeviceArray<int> counter(1);
  measure_increments(state, counter, 1, [&](cudaStream_t stream) { launch_increment(stream, counter.data()); });
}
GPUWORK_BENCHMARK(limit_launch)->Cache(CacheMode::warm)->Tracing(TracingMode::concurrent);

void limit_graph(benchmark::State& state) {
  const auto nodes = static_cast<int>(param(state, "nodes"));
  const DeviceArray<int> counter(1);
  const UniqueStream capturing = make_stream();
  cudaGraph_t captured = nullptr;
  GPUWORK_CUDA(cudaStreamBeginCapture(capturing.get(), cudaStreamCaptureModeThreadLocal));
  for (int node = 0; node < nodes; ++node) launch_increment(capturing.get(), counter.data());
  GPUWORK_CUDA(cudaStreamEndCapture(capturing.get(), &captured));
  const std::unique_ptr<CUgraph_st, Release<cudaGraphDestroy>> graph(captured);
  cudaGraphExec_t instantiated = nullptr;
  GPUWORK_CUDA(cudaGraphInstantiate(&instantiated, graph.get()));
  const std::unique_ptr<CUgraphExec_st, Release<cudaGraphExecDestroy>> executable(instantiated);
  measure_increments(state, counter, nodes,
                     [&](cudaStream_t stream) { GPUWORK_CUDA(cudaGraphLaunch(executable.get(), stream)); });
}
GPUWORK_BENCHMARK(limit_graph)
    ->Param("nodes", {1, 100}, {1, 100'000})
    ->Cache(CacheMode::warm)
    ->Tracing(TracingMode::concurrent);

}  // namespace
}  // namespace gpuwork::workloads
