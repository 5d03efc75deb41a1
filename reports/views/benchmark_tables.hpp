// Benchmark rows as tables.
#pragma once

#include <string>

#include "reports/analysis/summary.hpp"
#include "reports/views/table.hpp"

namespace gpuwork {

/// Every row under its whole name.
Table benchmark_table(const Run& run, const Summary& summary);
Table phase_table(const Run& run, const Summary& summary);

/// As text or Markdown: a table for each workload with its parameters as columns, then failures and warnings.
std::string render_benchmarks(const Run& run, const Summary& summary, const Style& style);

}  // namespace gpuwork
