// Where to initialise an array: `init_host` fills it on the host and uploads it, `init_device` fills it with a kernel.
// Both then fill a second array with a constant, add the two and download the sum.
#include "workloads/support/streams.hpp"
#include "workloads/support/variant.hpp"

namespace gpuwork::workloads {
namespace {

constexpr int kInitConstant = 7;

struct InitArrays {
  HostArray<int> host;  ///< The sequence on its way up, then the sum.
  DeviceArray<int> sequence, constant, sum;

  InitArrays(std::int64_t n, HostMemory memory) : host(n, memory), sequence(n), constant(n), sum(n) {}
};

/// The tuned form uploads each chunk while it fills the next.
void upload_sequence(const InitArrays& arrays, const std::vector<Part>& chunks, cudaStream_t stream) {
  const auto sequence = [](std::int64_t i) { return static_cast<int>(i); };
  for (const Part chunk : chunks) {
    phase("host_fill",
          [&] { fill_with(arrays.host.values().subspan(chunk.first, chunk.count), sequence, chunk.first); });
    phase("upload", [&] { arrays.sequence.upload(arrays.host.data(), chunk, stream); });
  }
}

void measure_init(benchmark::State& state, bool on_host) {
  const Variant variant(state);
  const std::int64_t n = variant.n;
  const std::int64_t blocks = variant.tuned ? 0 : param(state, "blocks");
  const auto arrays = allocate<InitArrays>(n, variant.memory());
  const std::vector<Part> chunks = variant.tuned ? split_for_overlap(n, sizeof(int)) : split_by_size(n, n);

  const auto poison = [&](cudaStream_t stream) {
    for (const DeviceArray<int>* array : {&arrays.sequence, &arrays.constant, &arrays.sum}) array->poison(stream);
    arrays.host.poison();
  };
  const auto sum = [](std::int64_t i) { return static_cast<int>(i + kInitConstant); };
  const auto check = [&] { return check_values("sum", arrays.host.values(), sum); };
  measure(state, {.bytes = (on_host ? 16 : 20) * n, .poison = poison, .check = check}, [&](cudaStream_t stream) {
    const Launch launch = variant.launch(stream);
    if (on_host) {
      upload_sequence(arrays, chunks, stream);
    } else {
      phase("fill", [&] { launch_fill_sequence(launch, blocks, arrays.sequence.data(), n); });
    }
    phase("constant_fill", [&] { launch_fill_constant(launch, blocks, kInitConstant, arrays.constant.data(), n); });
    phase("add", [&] {
      launch_strided_add(launch, blocks, arrays.sequence.data(), arrays.constant.data(), arrays.sum.data(), n);
    });
    phase("download", [&] {
      arrays.sum.download(arrays.host.data(), {0, n}, stream);
      // The next iteration writes to the same host memory.
      if (on_host) GPUWORK_CUDA(cudaStreamSynchronize(stream));
    });
  });
}

void init_host(benchmark::State& state) { measure_init(state, true); }
void init_device(benchmark::State& state) { measure_init(state, false); }

void init_sizes(Builder* rows) {
  rows->Param("n", {64 * kMi})->Param("threads", {256}, kBlockSizeBounds)->Needs(bytes_per("n", 12, 4));
}

void plain_init_rows(Builder* rows) {
  rows->Choice("variant", {"plain"})->Apply(init_sizes)->Param("blocks", {32}, {1, kMostBlocks});
}

/// They have a full grid, and so no parameter `blocks`.
void tuned_init_rows(Builder* rows) { rows->Choice("variant", {"tuned"})->Apply(init_sizes); }

GPUWORK_BENCHMARK(init_host)->Apply(plain_init_rows);
GPUWORK_BENCHMARK(init_host)->Apply(tuned_init_rows);
GPUWORK_BENCHMARK(init_device)->Apply(plain_init_rows);
GPUWORK_BENCHMARK(init_device)->Apply(tuned_init_rows);

}  // namespace
}  // namespace gpuwork::workloads
