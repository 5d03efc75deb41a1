#include "reports/model/intervals.hpp"

#include <algorithm>
#include <utility>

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

TimeSet::TimeSet(std::vector<Interval> intervals) : intervals_(unite(std::move(intervals))) {
  Ns total = 0;
  for (const Interval interval : intervals_) earlier_.push_back(std::exchange(total, total + interval.length()));
}

std::vector<Interval> TimeSet::gaps() const {
  std::vector<Interval> gaps;
  for (std::size_t i = 1; i < intervals_.size(); ++i) gaps.push_back({intervals_[i - 1].end, intervals_[i].start});
  return gaps;
}

std::optional<Interval> TimeSet::first_after(Ns time) const {
  const auto found = std::ranges::upper_bound(intervals_, time, {}, &Interval::end);
  return found == intervals_.end() ? std::nullopt : std::optional(*found);
}

Ns TimeSet::before(Ns time) const {
  const auto later = std::ranges::upper_bound(intervals_, time, {}, &Interval::start);
  if (later == intervals_.begin()) return 0;
  const auto last = static_cast<std::size_t>(later - intervals_.begin() - 1);
  return earlier_[last] + std::min(time, intervals_[last].end) - intervals_[last].start;
}

}  // namespace gpuwork
