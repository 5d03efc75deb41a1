// Integer vectors: `vec_add_sub` from host to host, and `vec_add`, the add kernel alone.
#include "workloads/support/resident_add.hpp"
#include "workloads/support/streams.hpp"
#include "workloads/support/variant.hpp"

namespace gpuwork::workloads {
namespace {

void vec_add_sub(benchmark::State& state) {
  const Variant variant(state);
  const std::int64_t n = variant.n;
  struct Arrays {
    Mirror<int> a, b, sum, difference;
    Arrays(std::int64_t size, HostMemory memory)
        : a(size, memory), b(size, memory), sum(size, memory), difference(size, memory) {}
  };
  const auto arrays = allocate<Arrays>(n, variant.memory());
  phase("host_fill", [&] {
    fill_with(arrays.a.host.values(), kIntA);
    fill_with(arrays.b.host.values(), kIntB);
  });

  const auto upload = [&](Part part, cudaStream_t stream) {
    arrays.a.upload(part, stream);
    arrays.b.upload(part, stream);
  };
  const auto compute = [&](Part part, cudaStream_t stream) {
    const int* a = arrays.a.device.data() + part.first;
    const int* b = arrays.b.device.data() + part.first;
    launch_add(variant.launch(stream), a, b, arrays.sum.device.data() + part.first, part.count);
    launch_subtract(variant.launch(stream), a, b, arrays.difference.device.data() + part.first, part.count);
  };
  const auto download = [&](Part part, cudaStream_t stream) {
    arrays.sum.download(part, stream);
    arrays.difference.download(part, stream);
  };
  const auto poison = [&](cudaStream_t stream) {
    arrays.a.device.poison(stream);
    arrays.b.device.poison(stream);
    arrays.sum.poison(stream);
    arrays.difference.poison(stream);
  };
  const auto check = [&] {
    return check_values("sum", arrays.sum.host.values(), kIntSum) &&
           check_values("difference", arrays.difference.host.values(), kIntDifference);
  };
  const Pipeline pipeline(n, sizeof(int), variant.tuned);
  measure(state, {.bytes = 24 * n, .poison = poison, .check = check},
          [&](cudaStream_t stream) { pipeline.run(stream, upload, compute, download); });
}
GPUWORK_BENCHMARK(vec_add_sub)
    ->Choice("variant", {"plain", "tuned"})
    ->Param("n", {50'000})
    ->Param("threads", {256}, kBlockSizeBounds)
    ->Needs(bytes_per("n", 16, 16));

void vec_add(benchmark::State& state) {
  const Variant variant(state);
  const auto arrays = allocate<ResidentAdd>(variant.n);
  arrays.measure_with(state, 12 * variant.n, [&](cudaStream_t stream) {
    launch_add(variant.launch(stream), arrays.a.data(), arrays.b.data(), arrays.sum.data(), variant.n);
  });
}
GPUWORK_BENCHMARK(vec_add)
    ->Choice("variant", {"plain", "tuned"})
    ->Param("n", {50'000, 1'000'000, 64 * kMi})
    ->Param("threads", {256}, kBlockSizeBounds)
    ->Needs(bytes_per("n", 12, 0));

}  // namespace
}  // namespace gpuwork::workloads
