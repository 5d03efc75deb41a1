// Two int vectors that stay on the GPU, and their sum.
#pragma once

#include "workloads/support/memory.hpp"

namespace gpuwork::workloads {

struct ResidentAdd {
  DeviceArray<int> a, b, sum;

  explicit ResidentAdd(std::int64_t n) : a(n), b(n), sum(n) {}

  /// Fills the inputs, and times `launch(stream)`, which must add them.
  template <class LaunchAdd>
  void measure_with(benchmark::State& state, std::int64_t bytes, LaunchAdd launch) const {
    a.fill(kIntA);
    b.fill(kIntB);
    measure(state,
            {.bytes = bytes,
             .poison = [&](cudaStream_t stream) { sum.poison(stream); },
             .check = [&] { return sum.check("sum", kIntSum); }},
            launch);
  }
};

}  // namespace gpuwork::workloads
