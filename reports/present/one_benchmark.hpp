// A run of one benchmark, for the person who has just timed it.
#pragma once

#include "reports/present/result.hpp"

namespace gpuwork {

/// As `result_of`, with each kernel and copy of an iteration in place of the legend.
Result result_of_one_benchmark(const Run& run, const Summary& summary);

}  // namespace gpuwork
