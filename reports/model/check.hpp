// Refuses a run that analyses could not trust to stay within its tables or within 64 bits.
#pragma once

#include <string_view>

#include "reports/model/run.hpp"

namespace gpuwork {

/// 104 days: what a double, and so jq and JavaScript, holds exactly.
inline constexpr Ns kMaxTimeNs = Ns{1} << 53;

/// Throws InputError with `file` and the place of the fault. The run need not be normalized.
void check_run(const Run& run, std::string_view file);

}  // namespace gpuwork
