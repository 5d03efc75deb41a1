// Adds up the live counters of any set of a run's operations.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "reports/measure/live_use.hpp"
#include "reports/measure/meter.hpp"
#include "reports/model/live_join.hpp"

namespace gpuwork {

class LiveMeter {
 public:
  /// The meter must outlive this.
  explicit LiveMeter(const Meter& meter);

  /// The operations make up `count` launches, ranges or steps. Rates are over `time_ns`, summed over the GPUs; by
  /// default that in which the operations run. None if no sample holds any of them.
  std::optional<LiveUse> measure(std::span<const Index> operations, std::int64_t count,
                                 std::optional<double> time_ns = {});

 private:
  struct Sums;
  Sums add_up(std::span<const Index> operations);

  const Meter& meter_;
  LiveJoin join_;
  std::vector<double> own_ns_;  ///< By sample; all 0 between calls.
};

}  // namespace gpuwork
