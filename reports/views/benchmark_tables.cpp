#include "reports/views/benchmark_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/base/join.hpp"
#include "reports/views/text.hpp"
#include "reports/views/workload_groups.hpp"

namespace gpuwork {
namespace {

std::vector<Column> figure_columns() {
  using enum ColumnKind;
  return {{"Time", number, metric::kRealTime},
          {"Kernels", number, metric::kKernel},
          {"Upload", number, metric::kUpload},
          {"Download", number, metric::kDownload},
          {"Staged", number, metric::kTransferCost},
          {"Copy", number, metric::kDeviceCopy},
          {"Wall", number, metric::kUntracedWall},
          {"", number, metric::kWall},
          {"±", number, "spread"},
          {"GB/s", number, "gb_per_second"},
          {"Limit", number, "share_of_limit"},
          {"Split", bar},
          {"", number, "transfer_share"},
          {"Result", word, "result"}};
}

std::optional<double> leading_spread(const MetricSummaries& metrics) {
  for (const char* key : {metric::kKernel, metric::kTransferCost, metric::kUpload, metric::kDownload,
                          metric::kDeviceCopy, metric::kRealTime, metric::kWall}) {
    if (const auto found = metrics.find(key); found != metrics.end()) return found->second.spread;
  }
  return std::nullopt;
}

std::vector<Cell> figure_cells(const BenchmarkSummary& row) {
  const auto time = [&](const char* key) { return duration_cell(median_in(row.metrics, key)); };
  const Cell upload = time(metric::kUpload), download = time(metric::kDownload);
  Cell staged = time(metric::kTransferCost), wall = time(metric::kUntracedWall);
  if (staged.value <= 1.02 * (upload.value.value_or(0) + download.value.value_or(0))) staged.text.clear();
  if (wall.text.empty()) wall.text = time(metric::kWall).text;
  const double transfer = row.transfer_share.value_or(0);
  const bool is_mixed = transfer > 0 && transfer < 1;
  Cell result;
  if (row.failed()) result = {row.verified == false ? "wrong" : "failed", Tone::bad};
  return {time(metric::kRealTime),
          time(metric::kKernel),
          upload,
          download,
          staged,
          time(metric::kDeviceCopy),
          wall,
          time(metric::kWall),
          percent_cell(leading_spread(row.metrics)),
          row.bandwidth ? number_cell(row.bandwidth->bytes_per_second / 1e9) : Cell{},
          row.bandwidth ? percent_cell(row.bandwidth->share_of_limit) : Cell{},
          {is_mixed ? share_bar({{1 - transfer, "█"}, {transfer, "▒"}}, 8) : ""},
          percent_cell(row.transfer_share),
          result};
}

template <class Value>
std::vector<Value> concatenated(std::vector<Value> first, const std::vector<Value>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Table figures_of_group(const WorkloadGroup& group) {
  Table table{group.title, concatenated(group.columns, figure_columns())};
  for (const auto& [row, labels] : group.rows) table.rows.push_back(concatenated(labels, figure_cells(*row)));
  return table;
}

/// A phase that only launches work returns before the work is done, and one that stages a copy outlasts it.
Cell phase_cell(const PhaseSummary& phase) {
  return duration_cell(std::max(median_in(phase.metrics, metric::kWall), median_in(phase.metrics, metric::kBusy)));
}

Table phases_of_group(const WorkloadGroup& group) {
  Table table{.columns = concatenated(group.columns, {{"Phases", ColumnKind::prose}})};
  for (const auto& [row, labels] : group.rows) {
    std::vector<std::string> phases;
    phases.reserve(row->phases.size());
    for (const PhaseSummary& phase : row->phases) phases.push_back(phase.name + " " + phase_cell(phase).text);
    if (!phases.empty()) table.rows.push_back(concatenated(labels, {{join(phases, ", ")}}));
  }
  return table;
}

/// Rows with the same note share one item.
std::string render_notes(const Summary& summary, const Style& style) {
  std::map<std::string, std::vector<std::string>> failures, warnings;
  for (const BenchmarkSummary& row : summary.benchmarks) {
    if (row.failed()) failures[row.error.empty() ? "The result is wrong." : row.error].push_back(row.name);
    for (const std::string& warning : row.warnings) warnings[warning].push_back(row.name);
  }
  std::string out;
  const auto add = [&](const char* title, const auto& notes, Tone tone) {
    std::vector<std::string> items;
    for (const auto& [note, names] : notes) {
      const std::string others = names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "";
      items.push_back(render_item(fmt::format("{}{}: {}", names.front(), others, note), style, tone));
    }
    std::ranges::sort(items);
    if (!items.empty()) out += render_heading(title, style) + join(items, "") + '\n';
  };
  add("Failures", failures, Tone::bad);
  add("Warnings", warnings, Tone::warning);
  return out;
}

std::string render_legend(const Summary& summary, const Style& style) {
  const auto verified = std::ranges::count_if(summary.benchmarks, [](const auto& row) { return row.verified == true; });
  std::string legend = fmt::format("{}, {} verified. ", counted(std::ssize(summary.benchmarks), "benchmark"), verified);
  legend +=
      summary.samples > 1
          ? "Times are per iteration: the median of the processes' medians, ± half their range for the first time in a "
            "row."
          : "Times are per iteration: the median, ± half the range between the quartiles for the first time in a row.";
  legend +=
      " Staged: upload and download with the host's staging of pageable memory. Wall: untraced. GB/s: of the "
      "kernels, or else the copies. Limit: as a share of the GPU's memory or PCIe bandwidth; a cache can exceed it.";
  if (style.format == Format::text) legend += " Split: █ kernels, ▒ transfers.";
  return render_paragraph(legend, style, Tone::faint) + (style.format == Format::text ? "\n" : "");
}

}  // namespace

Table benchmark_table(const Run& /*run*/, const Summary& summary) {
  return figures_of_group(group_by_name(summary.benchmarks));
}

Table phase_table(const Run& /*run*/, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Phases",
              {{"Benchmark", name, "name"},
               {"Phase", name, "phase"},
               {"Host", number, metric::kWall},
               {"GPU", number, metric::kBusy}}};
  for (const BenchmarkSummary& row : summary.benchmarks) {
    for (const PhaseSummary& phase : row.phases) {
      table.rows.push_back({{row.name},
                            {phase.name},
                            duration_cell(median_in(phase.metrics, metric::kWall)),
                            duration_cell(median_in(phase.metrics, metric::kBusy))});
    }
  }
  return table;
}

std::string render_benchmarks(const Run& run, const Summary& summary, const Style& style) {
  if (run.source != "bench") return render_table(benchmark_table(run, summary), style) + render_notes(summary, style);
  std::string out;
  for (const WorkloadGroup& group : group_by_workload(summary.benchmarks)) {
    out += render_table(figures_of_group(group), style) + render_table(phases_of_group(group), style);
  }
  return out + render_legend(summary, style) + render_notes(summary, style);
}

}  // namespace gpuwork
