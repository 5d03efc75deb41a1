// The tables of a Qualification.
#pragma once

#include <string>

#include "reports/present/table.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

Table limit_table(const Run& run, const Summary& summary);
Table conditions_table(const Run& run, const Summary& summary);

/// A benchmark's rate as a share of the theoretical limit: of its path, or of arithmetic if it is bound by that.
Cell share_of_limit_cell(const Summary& summary, const BenchmarkSummary& row);

Cell limit_cell(std::optional<double> value, LimitUnit unit);

}  // namespace gpuwork
