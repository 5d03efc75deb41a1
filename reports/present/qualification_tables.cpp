#include "reports/present/qualification_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/base/join.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/present/summary_parts.hpp"
#include "reports/present/summary_tables.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {
namespace {

/// Empty for a run on one GPU, so that the column goes.
Cell which_gpu_cell(const Run& run, Index device) {
  if (run.devices.size() == 1) return {};
  const Device& gpu = run.devices[device];
  return {run.hosts.size() > 1 ? fmt::format("{}:{}", gpu.host, gpu.id) : std::to_string(gpu.id)};
}

Cell reading_cell(const std::optional<ReadingRange>& range) {
  if (!range) return {};
  const auto whole = [](double value) { return format_count(std::llround(value)); };
  const std::string ends =
      range->min == range->max ? "" : fmt::format(" ({}-{})", whole(range->min), whole(range->max));
  return {.text = whole(range->median) + ends, .value = range->median};
}

Table soak_table(const Run& run, const Summary& summary) {
  Table table{"Soak",
              {{"GPU", ColumnKind::word},
               {"Seconds"},
               {"Rounds"},
               {"Wrong"},
               {"First"},
               {"Last"},
               {"Drift"},
               {"Tensor cores"}}};
  for (const Soak& soak : summary.qualification.soaks) {
    table.rows.push_back({which_gpu_cell(run, soak.device), count_cell(soak.seconds),
                          count_cell(soak.rounds + soak.tensor_rounds),
                          count_cell(soak.wrong_rounds + soak.wrong_tensor_rounds), duration_cell(soak.first_ns),
                          duration_cell(soak.last_ns), percent_cell(soak.drift()),
                          limit_cell(soak.tensor_flops_per_second, LimitUnit::flops_per_second)});
  }
  table.key = "soak";
  return table;
}

}  // namespace

Cell limit_cell(std::optional<double> value, LimitUnit unit) {
  return value ? Cell{.text = format_limit(*value, unit), .value = value} : Cell{};
}

Cell share_of_limit_cell(const Summary& summary, const BenchmarkSummary& row) {
  if (row.bandwidth) {
    Cell cell = percent_cell(row.bandwidth->share_of_limit);
    // What beats a path's limit took another way: a cache, or a link other than PCIe.
    if (cell.value > 1.0) cell.text = row.bandwidth->path == "memory" ? "cache" : "";
    return cell;
  }
  const std::vector<KernelRoofline>& kernels = summary.qualification.roofline.kernels;
  if (!row.flops_per_second || std::ranges::count(kernels, row.name, &KernelRoofline::benchmark) != 1) return {};
  const KernelRoofline& kernel = *std::ranges::find(kernels, row.name, &KernelRoofline::benchmark);
  return kernel.bound == KernelBound::compute ? percent_cell(kernel.share_of_theoretical) : Cell{};
}

Table limit_table(const Run& run, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Limits",
              {{"GPU", word, "gpu"},
               {"Limit", word, "limit"},
               {"To GPU", word, "peer"},
               {"", word, "unit"},
               {"Measured", number, "measured"},
               {"Theoretical", number, "theoretical"},
               {"Share", number, "share"},
               {"Result", word, "result"}}};
  for (const Limit& limit : summary.qualification.limits) {
    table.rows.push_back({which_gpu_cell(run, limit.device),
                          {limit.title},
                          limit.peer == kNone ? Cell{} : Cell{std::to_string(run.devices[limit.peer].id)},
                          {std::string(name_of(limit.unit))},
                          limit_cell(limit.measured, limit.unit),
                          limit_cell(limit.theoretical, limit.unit),
                          percent_cell(limit.share()),
                          limit.falls_short ? Cell{"short", Tone::bad} : Cell{}});
  }
  return table;
}

Table conditions_table(const Run& run, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Conditions: median (least-most)",
              {{"GPU", word, "gpu"},
               {"Clock MHz", number, "sm_clock_mhz"},
               {"Memory MHz", number, "memory_clock_mhz"},
               {"Power W", number, "power_w"},
               {"°C", number, "temperature_c"},
               {"Throttled", prose, "throttled"}}};
  for (const Conditions& gpu : summary.qualification.conditions) {
    const auto reasons =
        transformed(gpu.throttled, [](const auto& share) { return share.first + " " + format_percent(share.second); });
    table.rows.push_back({which_gpu_cell(run, gpu.device),
                          reading_cell(gpu.sm_clock_mhz),
                          reading_cell(gpu.memory_clock_mhz),
                          reading_cell(gpu.power_w),
                          reading_cell(gpu.temperature_c),
                          {join(reasons, ", "), Tone::warning}});
  }
  return table;
}

void add_qualification(Document& document, const Run& run, const Summary& summary) {
  document.add(Topic::more, summary_table("limits", run, summary));
  document.add(Topic::more, soak_table(run, summary));
  // A brief summary of a recording has the clock of its steady state.
  document.add(Topic::more, summary_table("conditions", run, summary),
               summary.explanation.steady ? Depth::full : Depth::brief);
  const auto shortfalls = transformed(summary.qualification.shortfalls, [&](const Shortfall& shortfall) {
    return gpu_location(run.devices[shortfall.device]) + ": " + shortfall.text;
  });

  document.add(Topic::verdict, List{"Shortfalls", list_of(shortfalls, Tone::bad).items});
}

}  // namespace gpuwork
