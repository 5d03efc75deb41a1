// A run's summary for people.
#pragma once

#include <cstdio>

#include "reports/analysis/summary.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

/// As `gpuwork show` prints it on a terminal.
void print_summary(const Run& run, const Summary& summary, std::FILE* out);

}  // namespace gpuwork
