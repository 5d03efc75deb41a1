#include "reports/present/roofline_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/model/counter_names.hpp"
#include "reports/present/summary_parts.hpp"
#include "reports/present/summary_tables.hpp"
#include "reports/present/workload_groups.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {
namespace {

Cell scaled_cell(std::optional<double> value, double unit) { return value ? number_cell(*value / unit) : Cell{}; }

std::string dimensions_text(const std::array<std::int64_t, 3>& size) {
  if (size[2] != 1) return fmt::format("{}x{}x{}", size[0], size[1], size[2]);
  return size[1] != 1 ? fmt::format("{}x{}", size[0], size[1]) : std::to_string(size[0]);
}

Cell launch_of_kernel(const KernelRoofline& kernel) {
  return kernel.shares_name ? launch_cell(kernel.shape, kernel.variant) : Cell{};
}

Cell unit_cell(const KernelRoofline& kernel) { return kernel.unit ? Cell{std::string(name_of(*kernel.unit))} : Cell{}; }
Cell bound_cell(const KernelRoofline& kernel) {
  return {kernel.bound == KernelBound::unknown ? "" : std::string(name_of(kernel.bound))};
}
Cell most_warps_cell(const KernelRoofline& kernel) {
  return kernel.occupancy ? percent_cell(kernel.occupancy->theoretical) : Cell{};
}
Cell warp_limit_cell(const KernelRoofline& kernel) { return {kernel.occupancy ? kernel.occupancy->limited_by : ""}; }

/// A row's workload, with the values that tell it from the workload's other rows.
std::map<std::string_view, std::string> short_row_names(const Summary& summary) {
  std::map<std::string_view, std::string> names;
  for (const WorkloadGroup& group : group_by_workload(summary.benchmarks)) {
    for (const auto& [benchmark, labels] : group.rows) {
      std::string& name = names[benchmark->name];
      for (const Cell& label : labels) name += label.text.empty() ? "" : " " + label.text;
      name = name.starts_with(" " + benchmark->workload) ? name.substr(1) : benchmark->workload + name;
    }
  }
  return names;
}

std::vector<Cell> common_counter_cells(const KernelRoofline& kernel) {
  const auto bytes = [&](const char* name) {
    const auto value = counter_in(kernel.counters, name);
    return value ? bytes_cell(std::llround(*value)) : Cell{};
  };
  // Hits and accesses are counted in different passes, so a tiny kernel can get a rate above 100%.
  const auto hits = [&](const char* name) {
    const auto rate = counter_in(kernel.counters, name, 0.01);
    return rate > 1.005 ? Cell{} : percent_cell(rate);
  };
  const auto conflicts = counter_in(kernel.counters, counter::kBankConflicts);
  const double local = counter_in(kernel.counters, counter::kLocalSectorsRead, counter::kSectorBytes).value_or(0) +
                       counter_in(kernel.counters, counter::kLocalSectorsWritten, counter::kSectorBytes).value_or(0);
  return {bytes(counter::kBytesRead),
          bytes(counter::kBytesWritten),
          scaled_cell(kernel.bytes_per_second, 1e9),
          hits(counter::kL1HitPercent),
          hits(counter::kL2HitPercent),
          percent_cell(kernel.achieved_occupancy),
          conflicts > 0.0 ? number_cell(conflicts) : Cell{},
          local > 0 ? bytes_cell(std::llround(local)) : Cell{}};
}

std::vector<Cell> unit_cells(const KernelRoofline& kernel) {
  using namespace counter;
  std::vector<Cell> cells;
  for (const char* name : {kMemoryPercent, kL2Percent, kL1Percent, kSharedPercent, kAtomicPercent, kFmaPercent,
                           kFp64Percent, kTensorPercent, kSmPercent}) {
    cells.push_back(percent_cell(counter_in(kernel.counters, name, 0.01)));
  }
  return cells;
}

}  // namespace

Cell launch_cell(const std::optional<LaunchShape>& shape, std::int64_t variant) {
  if (!shape) return {};
  std::string text = fmt::format("{}/{}", dimensions_text(shape->grid), dimensions_text(shape->block));
  if (shape->registers) text += fmt::format(" r{}", *shape->registers);
  if (shape->shared_bytes > 0) text += fmt::format(" s{}", shape->shared_bytes.value_or(0));
  if (shape->cluster) text += " c" + dimensions_text(*shape->cluster);
  return {variant > 0 ? fmt::format("{} #{}", text, variant) : text};
}

Table roofline_table(const Run& /*run*/, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Roofline",
              {{"Benchmark", name, "benchmark"},
               {"Kernel", kernel, "kernel"},
               {"Time", number, "time_ns"},
               {"Bound", word, "bound"},
               {"Of limit", number, "share_of_limit"},
               {"Max warps", number, "theoretical_occupancy"},
               {"Why", prose, "reason"},
               {"", number, "share_of_theoretical"},
               {"", number, "bytes_per_second"},
               {"", number, "flops_per_second"},
               {"", number, "achieved_occupancy"},
               {"Unit", word, "unit"},
               {"", word, "warps_limited_by"},
               {"Launch", word, "launch"}}};
  for (const KernelRoofline& entry : summary.qualification.roofline.kernels) {
    table.rows.push_back({{entry.benchmark},
                          {entry.kernel},
                          duration_cell(entry.time_ns),
                          bound_cell(entry),
                          percent_cell(entry.share_of_limit),
                          most_warps_cell(entry),
                          {entry.reason},
                          percent_cell(entry.share_of_theoretical),
                          number_cell(entry.bytes_per_second),
                          number_cell(entry.flops_per_second),
                          percent_cell(entry.achieved_occupancy),
                          unit_cell(entry),
                          warp_limit_cell(entry),
                          launch_of_kernel(entry)});
  }
  return table;
}

Table counter_table(const Run& run, const Summary& /*summary*/) {
  using enum ColumnKind;
  Table table{"Counters, per launch",
              {{"Benchmark", name, "benchmark"},
               {"Kernel", kernel, "kernel"},
               {"Counter", name, "counter"},
               {"Value", number, "value"},
               {"", number, "launches"},
               {"Launch", word, "launch"}}};
  for (const KernelCounters& counters : run.counters) {
    for (const auto& [metric, value] : counters.values) {
      table.rows.push_back({{counters.benchmark},
                            {counters.kernel},
                            {metric},
                            number_cell(value),
                            count_cell(counters.launches),
                            launch_cell(counters.shape, counters.variant)});
    }
  }
  return table;
}

void add_roofline(Document& document, const Run& run, const Summary& summary, std::size_t most_rows) {
  using enum ColumnKind;
  const bool whole = document.depth == Depth::appendix;
  const auto table_of = [](const char* title, const char* key, std::vector<Column> columns) {
    columns.insert(columns.begin(), {{"Benchmark", group}, {"Kernel", kernel}, {"Launch", word}});
    return Table{.title = title, .columns = std::move(columns), .key = key};
  };
  Table bounds = table_of("Roofline", "roofline",
                          {{"Time"},
                           {"Bound", word},
                           {"Unit", word},
                           {"Of limit"},
                           {"GFLOP/s"},
                           {"Max warps"},
                           {.title = "Set by", .kind = word, .least = Depth::appendix},
                           {"Why", prose},
                           {.title = "GB/s", .least = Depth::appendix}});
  Table units = table_of("Load of each unit", "units",
                         {{"Memory"}, {"L2"}, {"L1"}, {"Shared"}, {"Atomic"}, {"FMA"}, {"FP64"}, {"Tensor"}, {"SM"}});
  Table common =
      table_of("Hardware counters, per launch", "common-counters",
               {{"Read"}, {"Written"}, {"GB/s"}, {"L1 hits"}, {"L2 hits"}, {"Warps"}, {"Conflicts"}, {"Local"}});
  auto names = short_row_names(summary);
  Topic topic = Topic::more;
  for (const KernelRoofline& row : summary.qualification.roofline.kernels) {
    // Of a suite's many tiny kernels there is nothing to say but that they are tiny.
    if (!whole && !row.benchmark.empty() && row.time_ns < kShortKernelNs && row.counters.empty()) continue;
    const auto add = [&](Table& table, std::vector<Cell> cells) {
      cells.insert(
          cells.begin(),
          {linked({names[row.benchmark]}, {LinkKind::ranges, row.benchmark}), {row.kernel}, launch_of_kernel(row)});
      table.rows.push_back(std::move(cells));
    };
    if (whole || row.bound != KernelBound::unknown || row.occupancy) {
      add(bounds, {duration_cell(row.time_ns),
                   bound_cell(row),
                   unit_cell(row),
                   percent_cell(row.share_of_limit),
                   scaled_cell(row.flops_per_second, 1e9),
                   most_warps_cell(row),
                   warp_limit_cell(row),
                   {row.reason},
                   scaled_cell(row.bytes_per_second, 1e9)});
    }
    if (row.counters.contains(counter::kL1Percent)) add(units, unit_cells(row));
    if (!row.counters.empty()) add(common, common_counter_cells(row));
    if (row.bytes_per_second || row.flops_per_second) topic = Topic::roofline;
  }
  Table named = summary_table("counters", run, summary);
  std::erase_if(named.rows, [&](const std::vector<Cell>& row) { return !whole && counter::is_default(row[2].text); });
  if (summary.benchmarks.empty()) bounds.most_rows = units.most_rows = common.most_rows = named.most_rows = most_rows;
  document.add(topic, std::move(bounds));
  document.add(Topic::roofline, std::move(units));
  document.add(Topic::roofline, std::move(common));
  document.add(Topic::more, std::move(named));
}

}  // namespace gpuwork
