// The limits of the tensor cores: one large product in each number format.
#include <chrono>
#include <optional>

#include "workloads/support/notes.hpp"
#include "workloads/tensor/tensor_load.hpp"

namespace gpuwork::workloads {
namespace {

using Clock = std::chrono::steady_clock;

/// The first product also loads its kernel.
Clock::duration time_of_product(const TensorLoad& load) {
  const auto timed = [&] {
    const Clock::time_point start = Clock::now();
    load.run(nullptr);
    GPUWORK_CUDA(cudaDeviceSynchronize());
    return Clock::now() - start;
  };
  return std::min({timed(), timed()});
}

/// It spins, because a thread that has slept is slow to launch.
void rest_for(Clock::duration time) {
  const Clock::time_point end = Clock::now() + time;
  while (Clock::now() < end) {
  }
}

void limit_tensor(benchmark::State& state) {
  std::optional<TensorLoad> load;
  try {
    load.emplace(tensor_format(choice(state, "format")), param(state, "side"));
  } catch (const NotOffered& reason) {
    return skip(state, reason.what());
  }
  // Back to back, products soon reach the power cap, and their rate then depends on what ran before and for how long.
  // So the GPU rests as long as it works, and the soak gives the rate without rests.
  const Clock::duration rest = time_of_product(*load);
  measure_load(state, *load, {.flops = load->flops(), .setup = [=](cudaStream_t) { rest_for(rest); }});
  state.counters["cublaslt_version"] = static_cast<double>(cublaslt().GetVersion());
}

void tensor_rows(Builder* rows) {
  std::vector<std::string> names;
  names.reserve(kTensorFormats.size());
  for (const TensorFormat& format : kTensorFormats) names.emplace_back(format.name);
  rows->Choice("format", names)->Param("side", {kTensorSide}, {kTensorSideStep, 4 * kTensorSide});
}

/// Three matrices of the widest format.
MemoryNeed tensor_memory(const ParamLookup& value_of) {
  return {.device_bytes = static_cast<double>(12 * value_of("side") * value_of("side") + kWorkspaceBytes)};
}

GPUWORK_BENCHMARK(limit_tensor)->Apply(tensor_rows)->Needs(tensor_memory)->MaxTime(0.06);

}  // namespace
}  // namespace gpuwork::workloads
