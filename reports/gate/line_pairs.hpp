// Finds each line of a program in its base, without the source text: by file, function, order and work.
#pragma once

#include <vector>

#include "reports/gate/line_work.hpp"

namespace gpuwork {

struct LinePair {
  Index base = kNone;
  /// Of a line without a base: the others of its function that do the same work, if one of them may be the added one.
  std::vector<Index> alike;
};

/// One for each of `changed`. No line of the base is in two.
std::vector<LinePair> pair_lines(const std::vector<LineWork>& base, const std::vector<LineWork>& changed);

}  // namespace gpuwork
