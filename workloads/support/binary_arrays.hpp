// Two inputs that are uploaded and one output that is downloaded.
#pragma once

#include "workloads/support/memory.hpp"
#include "workloads/support/streams.hpp"

namespace gpuwork::workloads {

template <class Value>
struct BinaryArrays {
  Mirror<Value> a, b, out;

  BinaryArrays(std::int64_t n, HostMemory memory) : a(n, memory), b(n, memory), out(n, memory) {}

  template <class PatternA, class PatternB>
  void fill(PatternA first, PatternB second) const {
    const ScopedPhase scope("host_fill");
    fill_with(a.host.values(), first);
    fill_with(b.host.values(), second);
  }

  /// Also the GPU's copies of the inputs, so that a missing upload shows.
  void poison(cudaStream_t stream) const {
    a.device.poison(stream);
    b.device.poison(stream);
    out.poison(stream);
  }

  /// `launch(a, b, out, count, stream)` gets the addresses of one chunk on the GPU.
  template <class LaunchKernel>
  void run(const Pipeline& pipeline, cudaStream_t stream, LaunchKernel launch) const {
    pipeline.run(
        stream,
        [&](Part part, cudaStream_t on) {
          a.upload(part, on);
          b.upload(part, on);
        },
        [&](Part part, cudaStream_t on) {
          launch(a.device.data() + part.first, b.device.data() + part.first, out.device.data() + part.first, part.count,
                 on);
        },
        [&](Part part, cudaStream_t on) { out.download(part, on); });
  }
};

}  // namespace gpuwork::workloads
