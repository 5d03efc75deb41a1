// Links one process's operations, waits and allocations to their API calls, which arrive in any order.
#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "reports/model/timeline.hpp"

namespace gpuwork::journal {

class CallLinks {
 public:
  void add(std::int64_t correlation, Index call);

  /// Call it once, after the last `add`. Of nested calls that share an id, the one that starts first stands for both.
  void seal(const Calls& calls);
  /// Whether calls that follow one another have this id, which then leads to none of them.
  [[nodiscard]] bool is_ambiguous(std::int64_t correlation) const { return ambiguous_.contains(correlation); }

  /// The call, or kNone. It is fastest when ids are asked for in order.
  Index find(std::int64_t correlation);

 private:
  std::vector<std::pair<std::int64_t, Index>> calls_;
  std::set<std::int64_t> ambiguous_;
  std::size_t last_found_ = 0;
};

}  // namespace gpuwork::journal
