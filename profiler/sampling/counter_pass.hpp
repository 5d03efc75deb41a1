// A benchmark program's part in the pass that reads hardware counters.
#pragma once

#include <cstdint>

namespace gpuwork {

/// Whether this process is in that pass. The injected library then has CUPTI to itself, and nothing is timed.
bool in_counter_pass();

/// How often to run a row, so that each of its kernels has as many launches as were asked for.
std::int64_t counted_iterations();

/// The launches that follow are counted for `row`, until a call with null.
void count_launches_for(const char* row);

}  // namespace gpuwork
