// What happened to each GPU over a run: its clocks, power and temperature, and how it stood a soak.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

struct ReadingRange {
  double min = 0, median = 0, max = 0;
};

struct Conditions {
  Index device = kNone;  ///< Into Run::devices.
  std::int64_t readings = 0;
  std::optional<ReadingRange> sm_clock_mhz, memory_clock_mhz, power_w, temperature_c;
  std::map<std::string, double> throttled;  ///< For each reason, the share of the readings that give it.
};

/// For the devices that have telemetry from within `times`.
std::vector<Conditions> find_conditions(const Run& run, const TimeSet& times = TimeSet({kAllTime}));

struct Soak {
  Index device = kNone;
  std::int64_t seconds = 0, rounds = 0, wrong_rounds = 0;
  double first_ns = 0, last_ns = 0;                         ///< The median round of the first tenth, and of the last.
  std::int64_t tensor_rounds = 0, wrong_tensor_rounds = 0;  ///< Besides the others.
  std::optional<double> tensor_flops_per_second;            ///< The median of their second half.

  [[nodiscard]] double drift() const { return first_ns > 0 ? last_ns / first_ns - 1 : 0; }
};

/// One for each shard and process of the `soak` workload.
std::vector<Soak> find_soaks(const Run& run);

}  // namespace gpuwork
