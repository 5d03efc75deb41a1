// Finds each line of a kernel in its base, without the source text: by file, order and number of instructions.
#pragma once

#include <map>

#include "reports/qualify/source_lines.hpp"

namespace gpuwork {

struct KernelLine {
  std::int64_t instructions = 0;  ///< Those with samples, so at least one.
  double share = 0;               ///< Of the kernel's samples.
};

/// Each place has a line.
using KernelLines = std::map<SourcePlace, KernelLine>;

/// From a line of one side to the same line of the other.
using PlacePairs = std::map<SourcePlace, SourcePlace>;

/// From `changed` to `base`. No line is in two pairs.
PlacePairs pair_kernel_lines(const KernelLines& base, const KernelLines& changed);

}  // namespace gpuwork
