// sin(a)^2 + cos(b)^2 in float64, from registered host memory, split over all chosen GPUs.
#include <cmath>

#include "workloads/support/lanes.hpp"
#include "workloads/support/variant.hpp"

namespace gpuwork::workloads {
namespace {

/// Unrelated angles: with equal ones every result would be 1.
constexpr auto kAngleA = [](std::int64_t i) { return kIntA(i) * 0x1p-29; };
constexpr auto kAngleB = [](std::int64_t i) { return kIntB(i) * 0x1p-29; };

double sin_cos_at(std::int64_t i) {
  const double sine = std::sin(kAngleA(i));
  const double cosine = std::cos(kAngleB(i));
  return sine * sine + cosine * cosine;
}

struct Shard {
  std::int64_t first;
  DeviceArray<double> a, b, out;
  Pipeline pipeline;

  Shard(Part part, bool overlap)
      : first(part.first),
        a(part.count),
        b(part.count),
        out(part.count),
        pipeline(part.count, sizeof(double), overlap) {}
};

struct ShardedArrays {
  HostArray<double> a, b, out;
  std::vector<Shard> shards;

  ShardedArrays(const Variant& variant, const std::vector<int>& gpus)
      : a(variant.n, HostMemory::registered),
        b(variant.n, HostMemory::registered),
        out(variant.n, HostMemory::registered) {
    for (const Part part : split_evenly(variant.n, std::ssize(gpus))) {
      const OnDevice scope(gpus[shards.size()]);
      shards.emplace_back(part, variant.tuned);
    }
  }
};

void run_shard(const ShardedArrays& host, const Shard& shard, const Variant& variant, cudaStream_t stream) {
  shard.pipeline.run(
      stream,
      [&](Part part, cudaStream_t on) {
        shard.a.upload(host.a.data() + shard.first, part, on);
        shard.b.upload(host.b.data() + shard.first, part, on);
      },
      [&](Part part, cudaStream_t on) {
        launch_sin_cos(variant.launch(on), shard.a.data() + part.first, shard.b.data() + part.first,
                       shard.out.data() + part.first, part.count);
      },
      [&](Part part, cudaStream_t on) { shard.out.download(host.out.data() + shard.first, part, on); });
}

void multi_device_add(benchmark::State& state) {
  const Variant variant(state);
  std::vector<int> gpus = devices(state);
  gpus.resize(std::min(std::ssize(gpus), variant.n));  // No shard is empty.
  const auto arrays = allocate<ShardedArrays>(variant, gpus);
  phase("host_fill", [&] {
    fill_with(arrays.a.values(), kAngleA);
    fill_with(arrays.b.values(), kAngleB);
  });

  const Lanes lanes(gpus);
  const auto poison = [&](cudaStream_t stream) {
    arrays.out.poison();
    lanes.run(stream, [&](std::size_t i, cudaStream_t lane) {
      const Shard& shard = arrays.shards[i];
      for (const DeviceArray<double>* array : {&shard.a, &shard.b, &shard.out}) array->poison(lane);
    });
  };
  const auto check = [&] { return check_values("result", arrays.out.values(), sin_cos_at); };
  measure(state, {.bytes = 24 * variant.n, .poison = poison, .check = check}, [&](cudaStream_t stream) {
    lanes.run(stream, [&](std::size_t i, cudaStream_t lane) { run_shard(arrays, arrays.shards[i], variant, lane); });
  });
}
GPUWORK_BENCHMARK(multi_device_add)
    ->Choice("variant", {"plain", "tuned"})
    ->Param("n", {2 * kMi})
    ->Param("threads", {1024}, kBlockSizeBounds)
    ->Needs(bytes_per("n", 24, 24))
    ->AllDevices();

}  // namespace
}  // namespace gpuwork::workloads
