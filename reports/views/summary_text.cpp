#include "reports/views/summary_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reports/base/error.hpp"
#include "reports/views/benchmark_tables.hpp"
#include "reports/views/explanation_tables.hpp"
#include "reports/views/finding_text.hpp"
#include "reports/views/qualification_tables.hpp"
#include "reports/views/run_heading.hpp"
#include "reports/views/timeline_tables.hpp"

namespace gpuwork {
namespace {

struct SummaryTable {
  const char* name;
  Table (*make)(const Run&, const Summary&);
  bool of_recordings = true;  ///< Part of the summary of a run without benchmarks.
};

constexpr auto kSummaryTables = std::to_array<SummaryTable>({
    {"benchmarks", benchmark_table, false},
    {"phases", phase_table, false},
    {"benchmark-time", benchmark_time_table, false},
    {"sweeps", size_sweep_table, false},
    {"findings", finding_table, false},
    {"steps", step_table},
    {"step-kernels", step_kernel_table},
    {"devices", device_table},
    {"idle", idle_table},
    {"communication", communication_table},
    {"balance", balance_table},
    {"peer-copies", peer_copy_table},
    {"critical-path", critical_path_table},
    {"gaps", gap_table},
    {"kernels", kernel_table},
    {"copies", copy_table},
    {"ranges", range_table},
    {"range-time", range_time_table},
    {"calls", call_table},
    {"failed-calls", failed_call_table},
    {"memory", memory_table},
    {"overheads", overhead_table},
    {"threads", thread_table, false},
    {"limits", limit_table, false},
    {"roofline", roofline_table, false},
    {"counters", counter_table, false},
    {"conditions", conditions_table, false},
});

}  // namespace

std::string render_summary(const Run& run, const Summary& summary, const Style& style, std::size_t most_rows) {
  std::string out = render_opening(run, summary, style) + render_run_heading(run, summary, style);
  // A benchmark run's timeline holds only some of its iterations, so its totals would mislead.
  if (!summary.benchmarks.empty()) out += render_benchmarks(run, summary, style);
  out += render_table(benchmark_time_table(run, summary), style) + render_table(size_sweep_table(run, summary), style);
  out += render_findings(summary, style, most_rows);
  if (summary.benchmarks.empty() && summary.devices.empty()) {
    out += render_paragraph("This run holds no GPU work.", style) + (style.format == Format::text ? "\n" : "");
  }
  for (const SummaryTable& entry : kSummaryTables) {
    if (!entry.of_recordings || !summary.benchmarks.empty()) continue;
    Table table = entry.make(run, summary);
    if (entry.make != device_table && entry.make != balance_table) table.most_rows = most_rows;
    out += render_table(table, style);
  }
  out += render_roofline(run, summary, style, most_rows) + render_qualification(run, summary, style);
  while (out.ends_with("\n\n")) out.pop_back();
  return out;
}

void print_summary(const Run& run, const Summary& summary, std::FILE* out) {
  print(out, render_summary(run, summary, style_for(out)));
  print_run_warnings(run);
}

void print_run_warnings(const Run& run) {
  for (const std::string& warning : run.warnings) print_warning(warning);
  if (!run.complete()) print_warning(describe_loss(run.loss));
}

std::vector<std::string> summary_table_names() {
  std::vector<std::string> names(kSummaryTables.size());
  std::ranges::transform(kSummaryTables, names.begin(), &SummaryTable::name);
  return names;
}

Table summary_table(std::string_view name, const Run& run, const Summary& summary) {
  for (const SummaryTable& entry : kSummaryTables) {
    if (entry.name == name) return entry.make(run, summary);
  }
  throw InputError(fmt::format("there is no table '{}'", name));
}

}  // namespace gpuwork
