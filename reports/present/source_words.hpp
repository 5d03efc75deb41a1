// Causes, stalls and places in kernels, in words.
#pragma once

#include <string>

#include "reports/base/path_tails.hpp"
#include "reports/qualify/causes.hpp"

namespace gpuwork {

struct CauseWords {
  const char *what, *advice;
};

CauseWords words_of(SlowCause cause);

/// CUPTI's reason, where it has no plainer name.
std::string stall_words(const std::string& reason);

/// "scan.cu:20", "offset 0x1a0"
std::string place_words(const SourcePlace& where, const PathTails& tails);

}  // namespace gpuwork
