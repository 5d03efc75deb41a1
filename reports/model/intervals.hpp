// Sets of stretches of time.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "reports/model/types.hpp"

namespace gpuwork {

struct Interval {
  Ns start = 0, end = 0;

  [[nodiscard]] Ns length() const { return end - start; }
  auto operator<=>(const Interval&) const = default;
};

inline constexpr Interval kAllTime{std::numeric_limits<Ns>::min() / 2, std::numeric_limits<Ns>::max() / 2};

/// From the earlier start to the later end.
inline Interval hull(Interval a, Interval b) { return {std::min(a.start, b.start), std::max(a.end, b.end)}; }

/// The time in both. If there is none, it does not end after it starts.
inline Interval common_part(Interval a, Interval b) { return {std::max(a.start, b.start), std::min(a.end, b.end)}; }

/// The same time as disjoint intervals in order.
std::vector<Interval> unite(std::vector<Interval> intervals);

/// The time that at least one interval covers.
Ns covered_ns(std::vector<Interval> intervals);

/// The same for intervals that come in the order of their starts.
struct Coverage {
  Ns total = 0;
  Ns until = std::numeric_limits<Ns>::min();

  void add(Interval next) {
    total += std::max(next.end, until) - std::max(next.start, until);
    until = std::max(until, next.end);
  }
};

/// The time that some intervals cover, to be asked about many times.
class TimeSet {
 public:
  TimeSet() = default;
  explicit TimeSet(std::vector<Interval> intervals);

  [[nodiscard]] const std::vector<Interval>& intervals() const { return intervals_; }
  /// The time between its intervals.
  [[nodiscard]] std::vector<Interval> gaps() const;
  /// The first of its intervals that ends after `time`.
  [[nodiscard]] std::optional<Interval> first_after(Ns time) const;
  /// How much of `time` it covers.
  [[nodiscard]] Ns within(Interval time) const { return before(time.end) - before(time.start); }

 private:
  [[nodiscard]] Ns before(Ns time) const;

  std::vector<Interval> intervals_;
  std::vector<Ns> earlier_;  ///< The length of those before each interval.
};

}  // namespace gpuwork
