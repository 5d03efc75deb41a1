// The kernels whose single launch became slower or faster, within the rows that did.
#pragma once

#include <string>
#include <vector>

#include "reports/gate/pairing.hpp"

namespace gpuwork {

struct ComparedMetric;

struct LaunchChange {
  std::string kernel;
  std::string benchmark, base_benchmark;  ///< Empty for a recorded program.
  double base_ns = 0, new_ns = 0;         ///< Of one launch.

  [[nodiscard]] bool slower() const { return new_ns > base_ns; }
};

/// `rows` are those of each pair. The slower kernels come first, and in each group the largest change of all launches.
std::vector<LaunchChange> find_launch_changes(const std::vector<MeasurementPair>& pairs,
                                              const std::vector<std::vector<ComparedMetric>>& rows);

}  // namespace gpuwork
