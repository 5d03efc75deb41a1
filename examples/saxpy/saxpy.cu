// z = a * x + y, timed by gpuwork over a range of sizes and checked.
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/fill.h>

#include <gpuwork/gpuwork.hpp>

namespace {

__global__ void saxpy_kernel(std::int64_t n, float a, const float* x, const float* y, float* z) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) z[i] = a * x[i] + y[i];
}

void saxpy(benchmark::State& state) {
  const auto n = state.range(0);
  thrust::device_vector<float> x(n, 1), y(n, 2), z(n);
  const gpuwork::MeasureOptions options{.bytes = 12 * n,
                                        .flops = 2 * n,
                                        .poison = [&](cudaStream_t) { thrust::fill(z.begin(), z.end(), 0.0F); },
                                        .check = [&] { return thrust::count(z.begin(), z.end(), 5.0F) == n; }};
  gpuwork::measure(state, options, [&](cudaStream_t stream) {
    saxpy_kernel<<<(n + 255) / 256, 256, 0, stream>>>(n, 3, x.data().get(), y.data().get(), z.data().get());
  });
}
GPUWORK_BENCHMARK(saxpy)->ArgName("n")->Range(1 << 16, 1 << 26);

}  // namespace
