#include "reports/present/benchmark_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/join.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/terminal_text.hpp"
#include "reports/present/qualification_tables.hpp"
#include "reports/present/summary_parts.hpp"
#include "reports/present/workload_groups.hpp"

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
          {"GFLOP/s", number, "gflop_per_second"},
          {"Limit", number, "share_of_limit"},
          {"Split", bar, "split", {BarPart::compute, BarPart::transfer}},
          {"", number, "transfer_share"},
          {"Result", word, "result"}};
}

std::vector<Cell> figure_cells(const Summary& summary, const BenchmarkSummary& row) {
  const auto time = [&](const char* key) { return duration_cell(median_in(row.metrics, key)); };
  const Cell upload = time(metric::kUpload), download = time(metric::kDownload);
  Cell staged = time(metric::kTransferCost), wall = time(metric::kUntracedWall);
  if (staged.value <= 1.02 * (upload.value.value_or(0) + download.value.value_or(0))) staged.text.clear();
  if (wall.text.empty()) wall.text = time(metric::kWall).text;
  const double transfer = row.transfer_share.value_or(0);
  const bool is_mixed = transfer > 0 && transfer < 1;
  Cell flop_rate = row.flops_per_second ? number_cell(*row.flops_per_second / 1e9) : Cell{};
  if (row.bandwidth) flop_rate.text.clear();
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
          flop_rate,
          share_of_limit_cell(summary, row),
          is_mixed ? Cell{.figures = {1 - transfer, transfer}} : Cell{},
          percent_cell(row.transfer_share),
          result_cell(row)};
}

template <class Value>
std::vector<Value> concatenated(std::vector<Value> first, const std::vector<Value>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Table figures_of_group(const Summary& summary, const WorkloadGroup& group) {
  Table table{group.title, concatenated(group.columns, figure_columns())};
  for (const auto& [row, labels] : group.rows) table.rows.push_back(concatenated(labels, figure_cells(summary, *row)));
  table.key = group.title.empty() ? "others" : group.rows.front().benchmark->workload;
  return table;
}

/// Every row under its whole name, with all parts of an iteration in its bar, and with its warnings.
void add_iteration_table(Document& document, const Run& run, const Summary& summary) {
  using enum BarPart;
  Table table = benchmark_table(run, summary);
  table.key = "benchmarks";
  const auto split = std::ranges::find(table.columns, ColumnKind::bar, &Column::kind) - table.columns.begin();
  Column& column = table.columns[split];
  column = {"An iteration", ColumnKind::bar, "iteration", {upload, compute, copy, download, idle}};
  bool has_bars = false;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const BenchmarkSummary& row = summary.benchmarks[i];
    const auto ns = [&](const char* key) { return median_in(row.metrics, key).value_or(0); };
    const double idle_ns = row.metrics.contains(metric::kBusy) ? ns(metric::kWall) - ns(metric::kBusy) : 0;
    table.rows[i][split] =
        bar_cell(column, {ns(metric::kUpload), ns(metric::kKernel), ns(metric::kDeviceCopy) + ns(metric::kMemset),
                          ns(metric::kDownload), std::max(idle_ns, 0.0)});
    has_bars |= !table.rows[i][split].figures.empty();
    if (row.failed() || row.skipped || row.warnings.empty()) continue;
    table.rows[i].back() = linked({"caution", Tone::warning}, {.name = join(row.warnings, "; ")});
  }
  document.add(Topic::benchmarks, std::move(table));
  if (!has_bars) return;
  document.add(Topic::benchmarks,
               Prose{{{"The bars are traced. Where copies and kernels overlap, a bar counts the time of both. Copy: on "
                       "the device, or a memset. Idle includes the host's staging of pageable copies.",
                       Tone::faint}}});
}

/// The host's time in a phase with GPU work says little: it returns early, or waits for an earlier phase.
Cell phase_cell(const BenchmarkSummary& row, const std::string& name) {
  const auto phase = std::ranges::find(row.phases, name, &PhaseSummary::name);
  if (phase == row.phases.end()) return {};
  const auto on_gpu =
      std::max(median_in(phase->metrics, metric::kBusy), median_in(phase->metrics, metric::kTransferCost));
  return duration_cell(on_gpu ? on_gpu : median_in(phase->metrics, metric::kWall));
}

/// A column for each phase, in as many tables as it takes. Rows with a single phase are left to `phase_table`.
void add_phases(Document& document, WorkloadGroup group) {
  constexpr std::size_t kRoomForPhases = 72, kLongestTitle = 30, kWidestTime = 7;
  std::erase_if(group.rows, [](const WorkloadGroup::Row& row) { return row.benchmark->phases.size() < 2; });
  std::vector<std::string> names;
  for (const auto& [row, labels] : group.rows) {
    for (const PhaseSummary& phase : row->phases) {
      if (std::ranges::count(names, phase.name) == 0) names.push_back(phase.name);
    }
  }
  for (auto name = names.begin(); name != names.end();) {
    Table table{.columns = concatenated({{"Phases", ColumnKind::word}}, group.columns)};
    for (const auto& [row, labels] : group.rows) table.rows.push_back(concatenated({{" "}}, labels));
    for (std::size_t used = 0; name != names.end(); ++name) {
      const std::string title = elide(terminal_text(*name), kLongestTitle);
      used += std::max(text_width(title), kWidestTime) + 2;
      if (used > kRoomForPhases) break;
      table.columns.push_back({title});
      for (std::size_t i = 0; i < group.rows.size(); ++i)
        table.rows[i].push_back(phase_cell(*group.rows[i].benchmark, *name));
    }
    document.add(Topic::workloads, std::move(table));
  }
}

}  // namespace

std::optional<double> leading_spread(const MetricSummaries& metrics) {
  for (const char* key : {metric::kKernel, metric::kTransferCost, metric::kUpload, metric::kDownload,
                          metric::kDeviceCopy, metric::kRealTime, metric::kWall}) {
    if (const auto found = metrics.find(key); found != metrics.end()) return found->second.spread;
  }
  return std::nullopt;
}

Cell result_cell(const BenchmarkSummary& row) {
  if (row.skipped) return {"skipped"};
  return row.failed() ? Cell{row.verified == false ? "wrong" : "failed", Tone::bad} : Cell{};
}

std::string describe_benchmark_times(const Summary& summary) {
  const auto verified = std::ranges::count_if(summary.benchmarks, [](const auto& row) { return row.verified == true; });
  return fmt::format(
      "{}, {} verified. Times are medians per iteration; ± is the spread of a row's first time between {}.",
      counted(std::ssize(summary.benchmarks), "benchmark"), verified,
      summary.repetitions > 1 ? "processes" : "iterations");
}

void add_benchmark_notes(Document& document, const Summary& summary) {
  std::map<std::string, std::vector<std::string>> failures, warnings;
  for (const BenchmarkSummary& row : summary.benchmarks) {
    if (row.failed()) failures[row.error.empty() ? "The result is wrong." : row.error].push_back(row.name);
    for (const std::string& warning : row.warnings) warnings[warning].push_back(row.name);
  }
  const auto add = [&](Topic topic, const char* title, const auto& notes, Tone tone) {
    std::vector<std::string> items;
    for (const auto& [note, names] : notes) {
      const std::string others = names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "";
      items.push_back(fmt::format("{}{}: {}", names.front(), others, note));
    }
    std::ranges::sort(items);
    document.add(topic, List{title, list_of(items, tone).items});
  };
  add(Topic::verdict, "Failures", failures, Tone::bad);
  add(Topic::benchmarks, "Warnings", warnings, Tone::warning);
}

Table benchmark_table(const Run& /*run*/, const Summary& summary) {
  return figures_of_group(summary, group_by_name(summary.benchmarks));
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

void add_benchmarks(Document& document, const Run& run, const Summary& summary) {
  if (document.depth == Depth::appendix) {
    add_iteration_table(document, run, summary);
  } else if (run.source != "bench") {
    document.add(Topic::benchmarks, benchmark_table(run, summary));
  }
  if (run.source == "bench") {
    for (const WorkloadGroup& group : group_by_workload(summary.benchmarks)) {
      document.add(Topic::workloads, figures_of_group(summary, group));
      add_phases(document, group);
    }
    const std::string legend =
        describe_benchmark_times(summary) +
        " Staged: upload and download with the host's staging. Wall: untraced. GB/s: of the kernels, or else the "
        "copies. Limit: share of the theoretical memory, PCIe or arithmetic rate; cache: faster than memory. Phases: "
        "their GPU time, or else the host's.";
    document.add(Topic::benchmarks, Prose{{{legend, Tone::faint}}});
  }
  add_benchmark_notes(document, summary);
}

}  // namespace gpuwork
