// What the live counters say of some work.
#pragma once

#include <optional>

namespace gpuwork {

/// A figure is missing where the GPU does not count it, and a share also where it comes out impossibly high.
struct LiveUse {
  /// Means for one launch, range or step.
  std::optional<double> dram_read_bytes, dram_write_bytes, pcie_in_bytes, pcie_out_bytes;
  /// Over the time in which the work runs, or all the time of a step, on each of its GPUs.
  std::optional<double> dram_bytes_per_second;
  std::optional<double> memory_share, sm_active, tensor_active;  ///< From 0 to 1; the first of the theoretical rate.
  double sampled_share = 0;  ///< Of the work's time. The rest is taken to be like it.
  bool estimate = false;     ///< The samples do not tell it well from other work, or miss much of it.
};

}  // namespace gpuwork
