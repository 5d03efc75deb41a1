// Live counters in words and tables.
#pragma once

#include "reports/present/document.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

/// Of the steady state, if the run has one.
Table live_kernel_table(const Run& run, const Summary& summary);
Table live_range_table(const Run& run, const Summary& summary);
Table live_device_table(const Run& run, const Summary& summary);

/// What a step uses of the memory and the tensor pipes, and then each kernel.
void add_live_counters(Document& document, const Run& run, const Summary& summary, std::size_t most_rows);

}  // namespace gpuwork
