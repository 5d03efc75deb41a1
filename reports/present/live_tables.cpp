#include "reports/present/live_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/base/join.hpp"
#include "reports/base/number_text.hpp"
#include "reports/formats/lanes.hpp"
#include "reports/present/steady_tables.hpp"
#include "reports/present/summary_tables.hpp"

namespace gpuwork {
namespace {

Cell mean_bytes_cell(std::optional<double> bytes) {
  constexpr double kMost = 0x1p62;
  if (!bytes) return {};
  return bytes_cell(std::llround(std::min(*bytes, kMost)));
}

/// The unit that is near its limit, if the figures are good enough to say so.
const char* live_bound(const LiveUse& use) {
  constexpr double kNearLimit = 0.6;
  if (use.estimate) return "estimate";
  const double memory = use.memory_share.value_or(0), tensor = use.tensor_active.value_or(0);
  if (std::max(memory, tensor) < kNearLimit) return "";
  return memory > tensor ? "memory" : "tensor";
}

Table live_table(std::string title, std::vector<Column> columns, Depth link_depth) {
  columns.insert(columns.end(), {{.title = "Memory", .key = "memory_share"},
                                 {.title = "Tensor", .key = "tensor_active"},
                                 {.title = "SMs", .key = "sm_active"},
                                 {.title = "Read", .key = "dram_read_bytes"},
                                 {.title = "Written", .key = "dram_write_bytes"},
                                 {.title = "GB/s", .key = "gb_per_second", .least = Depth::appendix},
                                 {.title = "PCIe in", .key = "pcie_in_bytes", .least = link_depth},
                                 {.title = "PCIe out", .key = "pcie_out_bytes", .least = link_depth},
                                 {"Bound", ColumnKind::word, "bound"}});
  return {std::move(title), std::move(columns)};
}

void add_live_row(Table& table, std::vector<Cell> cells, const std::optional<LiveUse>& use) {
  if (!use) return;
  const std::optional<double> rate = use->dram_bytes_per_second;
  std::vector<Cell> figures{percent_cell(use->memory_share),
                            percent_cell(use->tensor_active),
                            percent_cell(use->sm_active),
                            mean_bytes_cell(use->dram_read_bytes),
                            mean_bytes_cell(use->dram_write_bytes),
                            number_cell(rate ? std::optional(*rate / 1e9) : std::nullopt),
                            mean_bytes_cell(use->pcie_in_bytes),
                            mean_bytes_cell(use->pcie_out_bytes),
                            {live_bound(*use)}};
  for (Cell& cell : figures) {
    if (use->estimate) cell.tone = Tone::faint;
    cells.push_back(std::move(cell));
  }
  table.rows.push_back(std::move(cells));
}

double mean_ns(Ns total_ns, std::int64_t count) { return static_cast<double>(total_ns) / static_cast<double>(count); }

std::string live_sentence(const Summary& summary) {
  const std::optional<StepSummary>& steps = summary.explanation.steps;
  const bool of_step = steps && steps->live;
  const LiveUse& use = of_step ? *steps->live : *summary.live;
  std::vector<std::string> parts;
  if (use.memory_share) {
    parts.push_back(fmt::format("{} of the memory's rate ({} GB/s)", format_percent(*use.memory_share),
                                format_number(*use.dram_bytes_per_second / 1e9)));
  }
  if (use.tensor_active) parts.push_back(format_percent(*use.tensor_active) + " of the tensor pipes");
  if (parts.empty() && use.sm_active) parts.push_back(format_percent(*use.sm_active) + " of the SMs");
  if (parts.empty()) return "";
  return fmt::format("{} uses {}{}.", of_step ? "With its idle time, a step" : "While it runs, the GPU's work",
                     use.estimate ? "an estimated " : "", join(parts, " and "));
}

std::string live_coverage_sentence(const Run& run, const Summary& summary) {
  constexpr double kNearlyAll = 0.99;
  const double share = summary.live ? summary.live->sampled_share : 0;
  if (share >= kNearlyAll || run.timeline.live_samples.size() == 0) return "";
  if (!summary.live) return "The live counters do not fit the timeline, so no kernel has any.";
  return fmt::format("The live counters cover {} of the work's time; the rest is taken to be like it.",
                     format_percent(share));
}

}  // namespace

Table live_kernel_table(const Run& /*run*/, const Summary& summary) {
  const std::optional<SteadyState>& steady = summary.explanation.steady;
  Table table =
      live_table(steady_title("Live counters of a launch", summary),
                 {{"Kernel", ColumnKind::kernel, "name"}, {.title = "Mean", .key = "mean_ns"}}, Depth::appendix);
  for (const KernelSummary& row : steady ? steady->kernels : summary.kernels) {
    add_live_row(table, {{row.name}, duration_cell(mean_ns(row.total_ns, row.count))}, row.live);
  }
  return table;
}

Table live_range_table(const Run& /*run*/, const Summary& summary) {
  Table table = live_table("Live counters of a range, while its work runs",
                           {{"Range", ColumnKind::name, "name"}, {.title = "Busy", .key = "mean_ns"}}, Depth::brief);
  std::vector<RangeSummary> ranges = summary.ranges;
  std::ranges::stable_sort(ranges, std::greater<>(), &RangeSummary::busy_ns);
  for (const RangeSummary& row : ranges) {
    add_live_row(table, {{row.name}, duration_cell(mean_ns(row.busy_ns, row.count))}, row.live);
  }
  return table;
}

Table live_device_table(const Run& run, const Summary& summary) {
  Table table = live_table("Live counters of each GPU, while it is busy",
                           {{"GPU", ColumnKind::name, "gpu"}, {.title = "Busy", .key = "busy_ns"}}, Depth::brief);
  for (const DeviceSummary& row : summary.devices) {
    add_live_row(table, {{device_title(run, row.device)}, duration_cell(row.busy_ns)}, row.live);
  }
  return table;
}

void add_live_counters(Document& document, const Run& run, const Summary& summary, std::size_t most_rows) {
  document.add(Topic::roofline, Prose{{{summary.live ? live_sentence(summary) : ""},
                                       {live_coverage_sentence(run, summary), Tone::warning}}});
  for (const std::string_view name : {"live-kernels", "live-ranges", "live-devices"}) {
    Table table = summary_table(name, run, summary);
    table.most_rows = most_rows;
    document.add(Topic::roofline, std::move(table), name == "live-kernels" ? Depth::brief : Depth::full);
  }
}

}  // namespace gpuwork
