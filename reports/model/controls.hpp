// Joins the controls from before and after a measurement.
#pragma once

#include <cmath>

#include "reports/model/benchmark.hpp"

namespace gpuwork {

/// Only the controls that both have.
inline Controls mean_controls(const Controls& before, const Controls& after) {
  Controls mean;
  for (const auto& [name, value] : before) {
    if (const auto later = after.find(name); later != after.end()) mean[name] = std::round((value + later->second) / 2);
  }
  return mean;
}

}  // namespace gpuwork
