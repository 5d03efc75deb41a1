// What limits a stretch of GPU work.
#pragma once

#include <optional>

#include "reports/explain/explanation.hpp"

namespace gpuwork {

/// None for an account without time.
std::optional<Bottleneck> judge_limit(const TimeAccount& account, bool of_steps);

}  // namespace gpuwork
