// A run's summary for people.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "reports/analysis/summary.hpp"
#include "reports/model/run.hpp"
#include "reports/views/table.hpp"

namespace gpuwork {

inline constexpr std::size_t kSummaryRows = 15;

/// As text or Markdown. The tables of the timeline stop after `most_rows`.
std::string render_summary(const Run& run, const Summary& summary, const Style& style,
                           std::size_t most_rows = kSummaryRows);

/// As `gpuwork show` prints it on a terminal, with `print_run_warnings` last.
void print_summary(const Run& run, const Summary& summary, std::FILE* out);

/// The run's warnings and losses, on standard error.
void print_run_warnings(const Run& run);

/// The choices of `--table`.
std::vector<std::string> summary_table_names();
Table summary_table(std::string_view name, const Run& run, const Summary& summary);

}  // namespace gpuwork
