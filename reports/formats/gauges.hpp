// Quantities that vary along the timeline: live counters, memory in use, copy bandwidth, clocks, power and temperature.
#pragma once

#include <string>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

/// Each value holds until the next. Times strictly increase.
struct Gauge {
  std::string name;
  std::string unit;
  Index device = kNone;
  Index process = kNone;  ///< Whose it is, where it belongs to no device.
  std::vector<Ns> time_ns;
  std::vector<std::int64_t> value;
};

/// Live counters, the memory of each kind that each process has allocated while it was traced, and the readings of
/// NVML.
std::vector<Gauge> state_gauges(const Run& run);

/// For each GPU and kind of copy, the summed rate of the copies under way.
std::vector<Gauge> bandwidth_gauges(const Timeline& timeline);

}  // namespace gpuwork
