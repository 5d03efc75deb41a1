// The time covered by intervals that come in the order of their starts.
#pragma once

#include <algorithm>
#include <limits>

#include "reports/model/intervals.hpp"

namespace gpuwork {

struct Coverage {
  Ns total = 0;
  Ns until = std::numeric_limits<Ns>::min();

  void add(Interval next) {
    total += std::max(next.end, until) - std::max(next.start, until);
    until = std::max(until, next.end);
  }
};

}  // namespace gpuwork
