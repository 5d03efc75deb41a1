// A recording's phases, and the tables of its steady state.
#pragma once

#include "reports/present/table.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

/// Adds "in the steady state", if the run has phases.
std::string steady_title(std::string title, const Summary& summary);

Table run_phase_table(const Run& run, const Summary& summary);
Table steady_device_table(const Run& run, const Summary& summary);
Table steady_idle_table(const Run& run, const Summary& summary);
Table steady_gap_table(const Run& run, const Summary& summary);
Table steady_line_table(const Run& run, const Summary& summary);
Table steady_kernel_table(const Run& run, const Summary& summary);

}  // namespace gpuwork
