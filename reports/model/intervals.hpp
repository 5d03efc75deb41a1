// Sets of stretches of time.
#pragma once

#include <vector>

#include "reports/model/types.hpp"

namespace gpuwork {

struct Interval {
  Ns start = 0, end = 0;

  [[nodiscard]] Ns length() const { return end - start; }
  auto operator<=>(const Interval&) const = default;
};

/// The same time as disjoint intervals in order.
std::vector<Interval> unite(std::vector<Interval> intervals);

/// The time that at least one interval covers.
Ns covered_ns(std::vector<Interval> intervals);

}  // namespace gpuwork
