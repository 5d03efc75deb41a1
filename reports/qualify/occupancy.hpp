// How many warps of a launch fit on a multiprocessor at once, and what keeps more from fitting.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reports/model/machine.hpp"
#include "reports/model/work.hpp"

namespace gpuwork {

struct Occupancy {
  double theoretical = 0;  ///< A share of the multiprocessor's warps.
  std::string limited_by;  ///< "registers", "shared memory" or "block size"; empty at full occupancy.
  std::int64_t blocks_per_sm = 0;
  double waves = 0;  ///< The grid over the blocks that the whole GPU holds at once.
};

/// None unless the launch's registers and shared memory and the GPU's resources are known.
std::optional<Occupancy> theoretical_occupancy(const LaunchShape& shape, const Device& device);

}  // namespace gpuwork
