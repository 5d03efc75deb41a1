// The lines whose work grew, in words.
#pragma once

#include <string>
#include <vector>

#include "reports/gate/line_changes.hpp"

namespace gpuwork {

/// One for each line: "train.py:31 in main (line 27 in the base), per step: GPU time 1.00 ms -> 2.00 ms"
std::vector<std::string> line_change_sentences(const LineChanges& changes, const Run& base, const Run& changed);

}  // namespace gpuwork
