// What a benchmark function calls: the measuring loop, named phases, and its parameters.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "gpuwork/cuda.hpp"
#include "gpuwork/export.hpp"

namespace gpuwork {

/// A check may throw this instead of returning false, to say which element is wrong.
class GPUWORK_API WrongResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct MeasureOptions {
  /// Bytes of device memory that one iteration's kernels must read and write, for GB/s. 0 is not stated.
  std::int64_t bytes = 0;
  /// Floating-point operations of one iteration. 0 is not stated.
  std::int64_t flops = 0;
  /// Runs before every iteration, outside the timing. Its GPU work is waited for and not counted.
  std::function<void(cudaStream_t)> setup;
  /// Overwrites the outputs. It runs after the timing, followed by one more iteration and then `check`.
  std::function<void(cudaStream_t)> poison;
  /// Says whether the outputs are right. The GPU is idle when it is called.
  std::function<bool()> check;
};

namespace detail {
GPUWORK_API void measure(benchmark::State& state, const MeasureOptions& options,
                         const std::function<void(cudaStream_t)>& body);
}  // namespace detail

/// Warms up, then times `body` until the estimate is tight or the time is spent. An iteration owns all that any
/// thread launches during `body`, on any stream; it ends when the benchmark's GPUs are idle, so `body` need not wait.
/// Call it once in a benchmark function, in place of Google Benchmark's loop.
template <class Body>
void measure(benchmark::State& state, const MeasureOptions& options, Body&& body) {
  // The last error is kept by the CUDA runtime that the caller links, so it is read here and not in the library.
  detail::measure(state, options, [&](cudaStream_t stream) {
    body(stream);
    check_cuda(cudaGetLastError(), "kernel launch");
  });
}

template <class Body>
void measure(benchmark::State& state, Body&& body) {
  measure(state, {}, std::forward<Body>(body));
}

/// A named part of a row, from construction to destruction. Inside an iteration it gets the work launched in it and
/// the host's time. Outside (allocation, a CPU baseline) it gets the host's time, as one value for each use.
class GPUWORK_API ScopedPhase {
 public:
  explicit ScopedPhase(std::string_view name);
  ~ScopedPhase();
  ScopedPhase(const ScopedPhase&) = delete;
  ScopedPhase& operator=(const ScopedPhase&) = delete;

 private:
  std::string name_;
  std::int64_t start_ns_;
};

/// Runs `work` as a phase and returns its result.
template <class Function>
decltype(auto) phase(std::string_view name, Function&& work) {
  const ScopedPhase scope(name);
  return std::forward<Function>(work)();
}

/// The running row's integer parameter of that name. `state.range(i)` gives them by position.
GPUWORK_API std::int64_t param(const benchmark::State& state, std::string_view name);

/// The running row's choice of that name.
GPUWORK_API std::string choice(const benchmark::State& state, std::string_view name);

/// CUDA's indexes of the running row's GPUs; the first is current. There are several only under `AllDevices`, and
/// an index that `--devices` repeats is repeated here.
GPUWORK_API std::vector<int> devices(const benchmark::State& state);

/// Runs `work` with the thread and its new host memory on that GPU's NUMA node. A row starts on its first GPU's.
GPUWORK_API void near_gpu(int device, const std::function<void()>& work);

}  // namespace gpuwork
