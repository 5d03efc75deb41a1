// Multiplies two float vectors by element, from host to host, and times the same loop on the CPU.
#include "workloads/support/binary_arrays.hpp"
#include "workloads/support/variant.hpp"

namespace gpuwork::workloads {
namespace {

void multiply_on_cpu(const float* __restrict a, const float* __restrict b, float* __restrict out, std::int64_t n) {
  for (std::int64_t i = 0; i < n; ++i) out[i] = a[i] * b[i];
  benchmark::ClobberMemory();
}

void multiply(benchmark::State& state) {
  constexpr int kCpuRepeats = 3;
  const Variant variant(state);
  const std::int64_t n = variant.n;
  const auto arrays = allocate<BinaryArrays<float>>(n, variant.memory());
  arrays.fill(kFloatA, kFloatB);

  arrays.out.host.poison();  // Faults the output's pages in before the CPU is timed.
  for (int repeat = 0; repeat < kCpuRepeats; ++repeat) {
    const ScopedPhase scope("cpu_baseline");
    multiply_on_cpu(arrays.a.host.data(), arrays.b.host.data(), arrays.out.host.data(), n);
  }

  const auto launch = [&](const float* a, const float* b, float* product, std::int64_t count, cudaStream_t stream) {
    launch_multiply(variant.launch(stream), a, b, product, count);
  };
  const auto product = [](std::int64_t i) { return kFloatA(i) * kFloatB(i); };
  const Pipeline pipeline(n, sizeof(float), variant.tuned);
  measure(state,
          {.bytes = 12 * n,
           .flops = n,
           .poison = [&](cudaStream_t stream) { arrays.poison(stream); },
           .check = [&] { return check_values("product", arrays.out.host.values(), product); }},
          [&](cudaStream_t stream) { arrays.run(pipeline, stream, launch); });
}
GPUWORK_BENCHMARK(multiply)
    ->Choice("variant", {"plain", "tuned"})
    ->Param("n", {1'000'000})
    ->Param("threads", {512}, kBlockSizeBounds)
    ->Needs(bytes_per("n", 12, 12));

}  // namespace
}  // namespace gpuwork::workloads
