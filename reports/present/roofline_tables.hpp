// The tables of what bounds each kernel, and of its counters.
#pragma once

#include "reports/present/table.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

Table roofline_table(const Run& run, const Summary& summary);
/// Every counter of every kernel, one a row.
Table counter_table(const Run& run, const Summary& summary);

/// "64x64/128 r72 s8192": the grid and the block, registers, and bytes of shared memory.
Cell launch_cell(const std::optional<LaunchShape>& shape, std::int64_t variant = 0);

}  // namespace gpuwork
