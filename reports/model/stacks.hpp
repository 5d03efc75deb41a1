// Builds and reads the timeline's call stacks.
#pragma once

#include <unordered_map>

#include "reports/model/table.hpp"
#include "reports/model/timeline.hpp"

namespace gpuwork {

/// Stores each distinct frame and stack once. The timeline must outlive it, and get no stacks in another way meanwhile.
class StackBuilder {
 public:
  explicit StackBuilder(Timeline& timeline);

  /// The stack `parent`, which may be kNone, with one more frame inside it.
  Index push(Index parent, const Frame& frame) { return push(parent, frames_(frame)); }
  Index push(Index parent, Index frame);

 private:
  Stacks* stacks_;
  Interner<Frame> frames_;
  std::unordered_map<std::uint64_t, Index> known_;
};

/// Positions in `frames`, outermost first. None for kNone.
std::vector<Index> frames_of(const Timeline& timeline, Index stack);

}  // namespace gpuwork
