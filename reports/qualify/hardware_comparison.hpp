// What the hardware adds to a comparison: counters that changed, and between two models each speed-up beside the
// ratio of their limits.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

struct CounterChange {
  std::string benchmark, kernel, counter;
  double base = 0, changed = 0;
  std::optional<LaunchShape> shape;  ///< The new one, where the kernel has several.
};

struct Speedup {
  std::string benchmark,
      kernel;              ///< A row of copies or of `limit_tensor` has no kernel, a recorded kernel no benchmark.
  double speedup = 0;      ///< Base time over new time.
  std::string limit;       ///< "memory", "FP32", "FP64", "BF16 tensor", "SMs" or "link"
  double limit_ratio = 0;  ///< New over base.
  bool lags = false;       ///< It got less than 90% of that ratio.
  std::string reason;      ///< What bounds it on the new GPU, where it lags and that is known.
  std::optional<LaunchShape> shape;  ///< As in CounterChange.
};

struct HardwareComparison {
  std::vector<CounterChange> counter_changes;  ///< Of over 5%, or 5 points; by kernel.
  std::vector<Speedup> speedups;               ///< Empty unless each side has one model, and they differ.
};

HardwareComparison compare_hardware(const Run& base, const Run& changed);

}  // namespace gpuwork
