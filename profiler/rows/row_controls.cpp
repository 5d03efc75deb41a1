#include "profiler/rows/row_controls.hpp"

#include <utility>

#include "reports/model/controls.hpp"

namespace gpuwork {

Controls RowControls::measure(Tracing& tracing, const Device& gpu) {
  const int device = static_cast<int>(gpu.id);
  CudaGpus gpus({device}, gpu.uuid);
  return rig_of(device).measure(tracing, gpus);
}

void RowControls::rehearse(Tracing& tracing, const Device& gpu) {
  if (!rigs_.contains(static_cast<int>(gpu.id))) measure(tracing, gpu);
}

ControlRig& RowControls::rig_of(int device) {
  GpuControls*& controls = rigs_[device];
  if (controls == nullptr || !controls->gpu.is_intact()) controls = new GpuControls;
  return controls->rig;
}

void add_controls(BenchmarkRepetition& repetition, const Controls& before, const Controls& after) {
  Controls twins = std::exchange(repetition.controls, mean_controls(before, after));
  if (!repetition.controls.empty()) repetition.controls.merge(twins);
}

}  // namespace gpuwork
