// The controls that are measured around rows, with a rig for each GPU.
#pragma once

#include <map>

#include "profiler/sampling/controls.hpp"
#include "profiler/sampling/cuda/cuda_gpus.hpp"

namespace gpuwork {

class RowControls {
 public:
  /// Makes that GPU the current one. Empty if they were disturbed.
  Controls measure(Tracing& tracing, const Device& gpu);

  /// Measures them if this process never has, and keeps no result. The GPU's memory is then laid out as in a process
  /// that measures them around its rows.
  void rehearse(Tracing& tracing, const Device& gpu);

  /// That GPU must be the current one.
  ControlRig& rig_of(int device);

 private:
  struct GpuControls {
    CudaControlGpu gpu;
    ControlRig rig{gpu};
  };

  std::map<int, GpuControls*> rigs_;  // Never freed: after a reset, their addresses may be someone else's.
};

/// The twins that the sampler has left in the repetition stay only if there are controls around it.
void add_controls(BenchmarkRepetition& repetition, const Controls& before, const Controls& after);

}  // namespace gpuwork
