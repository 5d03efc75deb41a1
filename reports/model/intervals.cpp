#include "reports/model/intervals.hpp"

#include <algorithm>

namespace gpuwork {

std::vector<Interval> unite(std::vector<Interval> intervals) {
  const auto earlier = [](const Interval& a, const Interval& b) { return a.start < b.start; };
  if (!std::is_sorted(intervals.begin(), intervals.end(), earlier)) {
    std::sort(intervals.begin(), intervals.end(), earlier);
  }
  std::size_t kept = 0;
  for (const Interval next : intervals) {
    if (kept > 0 && next.start <= intervals[kept - 1].end) {
      intervals[kept - 1].end = std::max(intervals[kept - 1].end, next.end);
    } else {
      intervals[kept++] = next;
    }
  }
  intervals.resize(kept);
  return intervals;
}

Ns covered_ns(std::vector<Interval> intervals) {
  Ns total = 0;
  for (const Interval& interval : unite(std::move(intervals))) total += interval.length();
  return total;
}

}  // namespace gpuwork
