// The operations that waits on events were waiting for.
#pragma once

#include <utility>
#include <vector>

#include "reports/model/timeline.hpp"

namespace gpuwork {

class EventWaits {
 public:
  explicit EventWaits(const Timeline& timeline);

  /// Of the operations that its stream was made to wait for just before it, the last to end; or kNone.
  [[nodiscard]] Index awaited_by_operation(Index operation) const { return find(by_operation_, operation); }
  /// The operation before the event that the host waited for in this call, or kNone.
  [[nodiscard]] Index awaited_by_call(Index call) const { return find(by_call_, call); }

 private:
  using Pairs = std::vector<std::pair<Index, Index>>;
  static Index find(const Pairs& pairs, Index waiter);

  Pairs by_operation_, by_call_;
};

}  // namespace gpuwork
