// A user's benchmark program in which most rows go wrong, each in its own way.
#include <unistd.h>

#include <cstdlib>

#include "gpuwork/gpuwork.hpp"

__global__ void store(int* target) {
  if (target != nullptr) *target = 1;
}

namespace {

void launch(cudaStream_t stream) { store<<<1, 32, 0, stream>>>(nullptr); }

/// Its set-up launches two kernels, which are not the iteration's.
void fine(benchmark::State& state) {
  gpuwork::measure(state,
                   {.setup = [](cudaStream_t stream) { launch(stream), launch(stream); }, .check = [] { return true; }},
                   [](cudaStream_t stream) { gpuwork::phase("only", [&] { launch(stream); }); });
  state.counters["own"] = static_cast<double>(state.range(0));
}

void wrong(benchmark::State& state) {
  gpuwork::measure(state, {.check = [] { return false; }}, launch);
}

void bad_launch(benchmark::State& state) {
  gpuwork::measure(state, [](cudaStream_t stream) { store<<<1, 4096, 0, stream>>>(nullptr); });
}

void bad_address(benchmark::State& state) {
  gpuwork::measure(state, [](cudaStream_t stream) { store<<<1, 32, 0, stream>>>(reinterpret_cast<int*>(64)); });
}

void skips(benchmark::State& state) { state.SkipWithError("not today"); }

void aborts(benchmark::State& /*state*/) { std::abort(); }

void hangs(benchmark::State& /*state*/) { pause(); }

}  // namespace

GPUWORK_BENCHMARK(fine)->Name("first")->ArgName("n")->Arg(7);
GPUWORK_BENCHMARK(wrong);
GPUWORK_BENCHMARK(bad_launch);
GPUWORK_BENCHMARK(bad_address);
GPUWORK_BENCHMARK(skips);
GPUWORK_BENCHMARK(aborts);
GPUWORK_BENCHMARK(hangs);
GPUWORK_BENCHMARK(fine)->Name("last")->Arg(9)->Cache(gpuwork::CacheMode::cold);
