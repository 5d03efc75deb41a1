// Uses every name of the public API. Programs like it must keep compiling and keep their meaning, so lines are only
// ever added here.
#include <algorithm>
#include <gpuwork/gpuwork.hpp>

__global__ void fill(int* values, std::int64_t n, int value) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) values[i] = value;
}

namespace {

void nothing(benchmark::State& state) {
  gpuwork::measure(state, [](cudaStream_t stream) { fill<<<1, 1, 0, stream>>>(nullptr, 0, 0); });
}

void pair(benchmark::State& state) {
  nothing(state);
  state.counters["product"] = static_cast<double>(state.range(0) * state.range(1));
}

bool an_error_keeps_its_status() {
  try {
    gpuwork::check_cuda(cudaErrorInvalidValue, "a call");
  } catch (const gpuwork::CudaError& error) {
    return error.status() == cudaErrorInvalidValue;
  }
  return false;
}

void everything(benchmark::State& state) {
  const std::int64_t n = gpuwork::param(state, "n");
  const auto threads = static_cast<unsigned>(gpuwork::param(state, "threads"));
  const int value = gpuwork::choice(state, "mode") == "usual" ? 7 : 8;
  std::vector<int> host;
  gpuwork::near_gpu(gpuwork::devices(state).front(), [&] { host.resize(n); });
  const std::unique_ptr<int, gpuwork::Release<cudaFree>> device(gpuwork::phase("allocate", [&] {
    int* memory = nullptr;
    GPUWORK_CUDA(cudaMalloc(&memory, 4 * n));
    return memory;
  }));
  const gpuwork::UniqueStream second = gpuwork::make_stream();
  const gpuwork::UniqueEvent filled = gpuwork::make_event();
  const gpuwork::UniqueEvent timed = gpuwork::make_event(cudaEventDefault);

  const gpuwork::MeasureOptions options{
      .bytes = 4 * n,
      .flops = n,
      .setup = [&](cudaStream_t stream) { GPUWORK_CUDA(cudaMemsetAsync(device.get(), 0, 4 * n, stream)); },
      .poison = [&](cudaStream_t) { std::fill(host.begin(), host.end(), -1); },
      .check =
          [&] {
            if (std::count(host.begin(), host.end(), value) != n) throw gpuwork::WrongResult("not all were filled");
            return an_error_keeps_its_status();
          }};
  gpuwork::measure(state, options, [&](cudaStream_t stream) {
    gpuwork::phase("fill", [&] { fill<<<(n + threads - 1) / threads, threads, 0, stream>>>(device.get(), n, value); });
    GPUWORK_CUDA(cudaEventRecord(filled.get(), stream));
    const gpuwork::ScopedPhase download("download");
    GPUWORK_CUDA(cudaStreamWaitEvent(second.get(), filled.get()));
    GPUWORK_CUDA(cudaMemcpyAsync(host.data(), device.get(), 4 * n, cudaMemcpyDeviceToHost, second.get()));
  });
}

void briefly(gpuwork::Builder* rows) { rows->MinTime(0.001)->MaxTime(0.01)->Unit(benchmark::kNanosecond); }

gpuwork::MemoryNeed need(const gpuwork::ParamLookup& value_of) {
  return {.device_bytes = 4.0 * value_of("n"), .host_bytes = 4.0 * value_of("n")};
}

}  // namespace

GPUWORK_BENCHMARK(nothing)
    ->Name("single")
    ->ArgName("n")
    ->Arg(3)
    ->RangeMultiplier(32)
    ->Range(8, 32)
    ->DenseRange(5, 7, 2)
    ->Cache(gpuwork::CacheMode::warm)
    ->Tracing(gpuwork::TracingMode::automatic)
    ->Apply(briefly);
GPUWORK_BENCHMARK(pair)
    ->ArgNames({"a", "b"})
    ->Args({1, 2})
    ->ArgsProduct({{3, 4}, {5}})
    ->Ranges({{8, 64}, {9, 9}})
    ->Tracing(gpuwork::TracingMode::concurrent)
    ->Apply(briefly);
GPUWORK_BENCHMARK(everything)
    ->Choice("mode", {"usual"}, {"other"})
    ->Param("n", {1000}, gpuwork::Bounds{.min = 1, .max = 1 << 20})
    ->Param("threads", {64}, gpuwork::kBlockSizeBounds)
    ->Needs(need)
    ->Cache(gpuwork::CacheMode::cold)
    ->Tracing(gpuwork::TracingMode::serial)
    ->Iterations(4)
    ->AllDevices()
    ->OnRequest();
[[maybe_unused]] const gpuwork::Builder* const registered =
    gpuwork::register_benchmark("registered", nothing)->AllDevices(1);

static_assert(std::is_same_v<decltype(&gpuwork::run_benchmarks), int (*)(int, char**)>);
GPUWORK_MAIN()
