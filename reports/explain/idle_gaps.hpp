// Finds the stretches in which a GPU is idle.
#pragma once

#include <optional>
#include <vector>

#include "reports/measure/meter.hpp"

namespace gpuwork {

/// The meter must outlive it.
class IdleGaps {
 public:
  explicit IdleGaps(const Meter& meter) : meter_(meter), busy_until_(meter.run().devices.size(), kAllTime.start) {}

  /// The traced idle time that the operation ends. It must be asked about every operation, in order.
  std::optional<Interval> before(Index operation) {
    const Timeline& timeline = meter_.run().timeline;
    const Index device = timeline.stream_of(operation).device;
    const Interval gap{busy_until_[device], timeline.operations.start_ns[operation]};
    busy_until_[device] = std::max(gap.start, timeline.operations.end_ns(operation));
    return gap.end > gap.start && meter_.traced(device).within(gap) > 0 ? std::optional(gap) : std::nullopt;
  }

 private:
  const Meter& meter_;
  std::vector<Ns> busy_until_;
};

}  // namespace gpuwork
