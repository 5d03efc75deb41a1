#include "reports/present/explanation_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/present/line_tables.hpp"
#include "reports/present/line_words.hpp"
#include "reports/present/timeline_tables.hpp"

namespace gpuwork {
namespace {

using enum ColumnKind;

constexpr std::array<const char*, kNames<IdleCause>.size()> kIdleCauseWords = {"host in its own code",
                                                                               "host between launches",
                                                                               "launching",
                                                                               "staging pageable copies",
                                                                               "other copy calls",
                                                                               "allocating and freeing",
                                                                               "loading modules",
                                                                               "host in a wait",
                                                                               "stream waits for another",
                                                                               "the tracer",
                                                                               "other work",
                                                                               "not known",
                                                                               "page faults",
                                                                               "host functions"};

Cell cause_cell(IdleCause cause) { return {std::string(idle_cause_words(cause))}; }

/// A quantile of counts may lie between two.
Cell per_step_count_cell(double count) {
  return count == std::round(count) ? count_cell(std::llround(count)) : number_cell(count);
}

/// People see no cell for a part that is 0; programs get it.
Cell part_cell(Ns part, Ns whole) {
  return part > 0 ? percent_cell(static_cast<double>(part) / static_cast<double>(whole)) : Cell{.value = 0};
}

std::vector<Column> with_split_columns(std::vector<Column> columns) {
  columns.insert(columns.end(), {{"Compute", number, "compute_share"},
                                 {"Overlap", number, "overlap_share"},
                                 {"Transfer", number, "transfer_share"},
                                 {"Idle", number, "idle_share"}});
  return columns;
}

std::vector<Cell> with_split_cells(std::vector<Cell> cells, const TimeAccount& account) {
  const TimeSplit& split = account.split_ns;
  for (const Ns part : {split.compute, split.overlap, split.transfer, split.idle}) {
    cells.push_back(part_cell(part, account.span_ns));
  }
  return cells;
}

/// A run without stacks gets no such columns. The table has a row for each item.
void add_origins(const Run& run, const auto& items, Table& table) {
  if (run.timeline.stacks.size() == 0) return;
  table.columns.push_back({"Where", prose, "where"});
  add_code_columns(table);
  const LineWords words(run.timeline);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Origin& origin = items[i].origin;
    table.rows[i].push_back({words.describe(origin)});
    add_code_cells(origin.lines.empty() ? nullptr : &origin.lines.front(), table.rows[i]);
  }
}

void sort_by_falling_value(Table& table, std::size_t column) {
  std::stable_sort(table.rows.begin(), table.rows.end(),
                   [&](const auto& a, const auto& b) { return a[column].value > b[column].value; });
}

}  // namespace

std::string_view idle_cause_words(IdleCause cause) { return kIdleCauseWords.at(static_cast<std::size_t>(cause)); }

Table finding_table(const Run& run, const Summary& summary) {
  Table table{"Findings",
              {{"Rule", word, "rule"},
               {"Benchmark", name, "benchmark"},
               {"Saves", number, "saving_ns"},
               {"Share", number, "share"},
               {"Evidence", prose, "evidence"},
               {"", prose, "advice"},
               {"Untraced", number, "untraced_saving_ns"}}};
  for (const Finding& finding : summary.explanation.findings) {
    table.rows.push_back({{finding.rule},
                          {finding.benchmark},
                          duration_cell(finding.traced.ns),
                          percent_cell(finding.traced.share),
                          {finding.evidence},
                          {finding.advice},
                          finding.untraced ? duration_cell(finding.untraced->ns) : Cell()});
  }
  add_origins(run, summary.explanation.findings, table);
  return table;
}

Table table_of_idle_time(const std::vector<DeviceAccount>& devices) {
  Table table{devices.size() > 1 ? "Why all the GPUs were idle" : "Why the GPU was idle",
              {{"Cause", word, "cause"}, {"Time", number, "ns"}, {"Of the span", share, "share"}}};
  IdleTimes idle;
  Ns span = 0;
  for (const DeviceAccount& device : devices) {
    idle.add(device.account.idle_ns);
    span += device.account.span_ns;
  }
  for (; idle.total() > 0; idle[idle.largest()] = 0) {
    table.rows.push_back(
        {cause_cell(idle.largest()), duration_cell(idle[idle.largest()]), part_cell(idle[idle.largest()], span)});
  }
  return table;
}

Table idle_table(const Run& /*run*/, const Summary& summary) {
  // Without a verdict, only some of the work is in view.
  const RunExplanation& explanation = summary.explanation;
  Table table = table_of_idle_time(explanation.bottleneck ? explanation.devices : std::vector<DeviceAccount>());
  if (explanation.tracer && explanation.tracer->share > 0)
    table.note =
        "What tracing adds to a call counts for that call here. The steady state's figures give it to the tracer.";
  return table;
}

Table range_time_table(const Run& /*run*/, const Summary& summary) {
  Table table{"Ranges, from their first work to their last",
              with_split_columns({{"Range", name, "name"}, {"", name, "domain"}, {"Span", number, "span_ns"}})};
  table.columns.push_back({"Idle mostly for", word, "idle_cause"});
  for (const auto& [key, account] : summary.explanation.ranges) {
    table.rows.push_back(with_split_cells({{key.first}, {key.second}, duration_cell(account.span_ns)}, account));
    if (account.split_ns.idle > 0) table.rows.back().push_back(cause_cell(account.idle_ns.largest()));
  }
  sort_by_falling_value(table, 2);
  return table;
}

Table benchmark_time_table(const Run& /*run*/, const Summary& summary) {
  Table table{"Where an iteration's time goes",
              with_split_columns({{"Benchmark", name, "name"}, {"Limited by", word, "limit"}})};
  for (const BenchmarkSummary& row : summary.benchmarks) {
    const auto found = summary.explanation.benchmarks.find(row.name);
    if (found == summary.explanation.benchmarks.end()) continue;
    const auto& [iterations, account, verdict] = found->second;
    table.rows.push_back(
        with_split_cells({{row.name}, {verdict ? std::string(name_of(verdict->limit)) : ""}}, account));
  }
  return table;
}

Table table_of_gaps(const Run& run, const Summary& summary, const std::vector<Gap>& gaps) {
  Table table{"Longest gaps",
              {{summary.devices.size() > 1 ? "GPU" : "", name, "gpu"},
               {"At", number, "start_ns"},
               {"Length", number, "duration_ns"},
               {"Cause", word, "cause"},
               {"Host was in", name, "range"},
               {"Next work", kernel, "next"}}};
  for (const Gap& gap : gaps) {
    table.rows.push_back({{device_label(run, gap.device)},
                          linked(duration_cell(gap.time.start), {.kind = LinkKind::stretch, .stretch = gap.time}),
                          duration_cell(gap.time.length()),
                          cause_cell(gap.cause),
                          {gap.ranges.empty() ? "" : gap.ranges.back()},
                          {gap.next}});
  }
  add_origins(run, gaps, table);
  return table;
}

Table gap_table(const Run& run, const Summary& summary) {
  return table_of_gaps(run, summary, summary.explanation.gaps);
}

Table step_table(const Run& /*run*/, const Summary& summary) {
  Table table{.columns = {{"Per step", word, "metric"},
                          {"Median", number, "median"},
                          {"95th percentile", number, "p95"},
                          {"Mean", number, "mean"}}};
  const std::optional<StepSummary>& steps = summary.explanation.steps;
  if (!steps) return table;
  table.title =
      fmt::format("{} from {}{}", counted(steps->count, "step"),
                  steps->range.empty() ? "the repeating launches" : "the range " + steps->range,
                  steps->left_out > 0 ? fmt::format(", without {} of warm-up or cut off", steps->left_out) : "");
  for (const auto& [key, label] : {std::pair(metric::kWall, "time"),
                                   {"idle_ns", "GPU idle"},
                                   {metric::kKernel, "kernel time"},
                                   {metric::kUpload, "uploads"},
                                   {metric::kDownload, "downloads"},
                                   {"kernel_count", "kernels"}}) {
    const StepFigure& figure = steps->metrics.at(key);
    const auto cell = [is_time = std::string_view(key).ends_with("_ns")](double value) {
      return is_time ? duration_cell(value) : per_step_count_cell(value);
    };
    if (figure.p95 > 0) table.rows.push_back({{label}, cell(figure.median), cell(figure.p95), cell(figure.mean)});
  }
  return table;
}

Table step_kernel_table(const Run& /*run*/, const Summary& summary) {
  Table table{"Kernels per step",
              {{"Kernel", kernel, "name"},
               {"Count", number, "count"},
               {"Median", number, "median_ns"},
               {"95th", number, "p95_ns"}}};
  if (!summary.explanation.steps) return table;
  for (const StepKernel& row : summary.explanation.steps->kernels) {
    table.rows.push_back({{row.name},
                          per_step_count_cell(row.count),
                          duration_cell(row.total_ns.median),
                          duration_cell(row.total_ns.p95)});
  }
  return table;
}

Table critical_path_table(const Run& /*run*/, const Summary& summary) {
  Table table{.columns = {{"Part", kernel, "name"},
                          {"Launched in", name, "range"},
                          {"Count", number, "count"},
                          {"Time", number, "ns"},
                          {"Share", share, "share"}}};
  const RunExplanation& explanation = summary.explanation;
  if (!explanation.critical_path) return table;
  const CriticalPath& path = *explanation.critical_path;
  table.title = "Critical path, " + format_duration(static_cast<double>(path.length_ns));
  for (const PathShare& part : path.work) {
    const auto range = explanation.kernel_ranges.find(part.name);
    table.rows.push_back({{part.name},
                          {range == explanation.kernel_ranges.end() ? "" : range->second},
                          count_cell(part.count),
                          duration_cell(part.ns),
                          part_cell(part.ns, path.length_ns)});
  }
  for (std::size_t i = 0; i < path.between_ns.ns.size(); ++i) {
    const Ns ns = path.between_ns.ns.at(i);
    if (ns > 0)
      table.rows.push_back(
          {{kIdleCauseWords.at(i), Tone::faint}, {}, {}, duration_cell(ns), part_cell(ns, path.length_ns)});
  }
  sort_by_falling_value(table, 3);
  return table;
}

Table communication_table(const Run& run, const Summary& summary) {
  Table table{"Communication, a part of compute above",
              {{"GPU", name, "gpu"},
               {"Collectives run", number, "communication_ns"},
               {"Not hidden by compute", number, "exposed_ns"},
               {"Of the span", number, "share"}}};
  for (const auto& [device, account] : summary.explanation.devices) {
    if (account.communication_ns == 0) continue;
    table.rows.push_back({{device_label(run, device)},
                          duration_cell(account.communication_ns),
                          duration_cell(account.exposed_communication_ns),
                          part_cell(account.exposed_communication_ns, account.span_ns)});
  }
  return table;
}

Table balance_table(const Run& run, const Summary& summary) {
  Table table{.columns = {{"GPU", name, "gpu"},
                          {"Rank", number, "rank"},
                          {"Own work", number, "work_ns"},
                          {"Waited for others", number, "waited_ns"},
                          {"Came last", number, "last_count"},
                          {"Held others up", number, "held_up_ns"}}};
  const std::optional<Balance>& balance = summary.explanation.balance;
  if (!balance) return table;
  table.title =
      fmt::format("Balance: the busiest GPU works {} over the mean; all work at once for {} of {}",
                  format_percent(balance->imbalance), format_duration(static_cast<double>(balance->all_busy_ns)),
                  format_duration(static_cast<double>(balance->any_busy_ns)));
  for (const DeviceLoad& load : balance->devices) {
    const Tone tone = balance->late == table.rows.size() ? Tone::warning : Tone::plain;
    std::vector<Cell>& row = table.rows.emplace_back();
    row = {{device_label(run, load.device), tone}, count_cell(load.rank), duration_cell(load.work_ns)};
    if (balance->collectives == 0) continue;
    row.insert(row.end(), {duration_cell(load.waited_ns), count_cell(load.last_count), duration_cell(load.held_up_ns)});
  }
  return table;
}

Table peer_copy_table(const Run& run, const Summary& summary) {
  Table table{"Peer copies", {{"From GPU", name, "source"}}};
  std::set<Index> sources, destinations;
  for (const PeerTraffic& traffic : summary.explanation.peer_copies) {
    sources.insert(traffic.source);
    destinations.insert(traffic.destination);
  }
  for (const Index device : destinations) table.columns.push_back({"to " + device_label(run, device)});
  for (const Index device : sources) {
    table.rows.emplace_back(table.columns.size()).front() = {device_label(run, device)};
  }
  for (const PeerTraffic& traffic : summary.explanation.peer_copies) {
    Cell& cell = table.rows[std::distance(sources.begin(), sources.find(traffic.source))]
                           [std::distance(destinations.begin(), destinations.find(traffic.destination)) + 1];
    cell = bytes_cell(traffic.bytes);
    if (destinations.size() <= 4) cell.text += " in " + format_duration(static_cast<double>(traffic.ns));
  }
  return table;
}

Table size_sweep_table(const Run& /*run*/, const Summary& summary) {
  Table table{"Cost by size",
              {{"Sweep", name, "name"},
               {"Sizes", number, "rows"},
               {"Fixed", number, "fixed_ns"},
               {"ns per unit", number, "ns_per_unit"},
               {"ns per byte", number, "ns_per_byte"},
               {"Worst misfit", number, "worst_error"}}};
  const auto add = [&](const std::string& label, std::int64_t rows, const CostLine& line) {
    table.rows.push_back({{label},
                          count_cell(rows),
                          duration_cell(line.fixed_ns),
                          number_cell(line.ns_per_unit),
                          number_cell(line.ns_per_byte),
                          percent_cell(line.worst_error)});
    if (line.fits()) return;
    for (Cell& cost : std::span(table.rows.back()).subspan(2, 3)) cost.text.clear();
    table.note = "Where the times lie too far from a line, no costs are given.";
  };
  for (const SizeSweep& sweep : summary.explanation.sweeps) {
    add(sweep.name, sweep.rows, sweep.cost);
    for (const Crossover& crossover : sweep.crossovers) {
      if (crossover.kind == "gpu_over_cpu") add(sweep.name + " on the CPU", sweep.rows, crossover.rival);
    }
  }
  return table;
}

}  // namespace gpuwork
