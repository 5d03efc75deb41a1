#include "reports/present/summary_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "reports/base/error.hpp"
#include "reports/base/join.hpp"
#include "reports/present/benchmark_tables.hpp"
#include "reports/present/collective_tables.hpp"
#include "reports/present/explanation_tables.hpp"
#include "reports/present/line_tables.hpp"
#include "reports/present/live_tables.hpp"
#include "reports/present/qualification_tables.hpp"
#include "reports/present/roofline_tables.hpp"
#include "reports/present/source_tables.hpp"
#include "reports/present/steady_tables.hpp"
#include "reports/present/summary_parts.hpp"
#include "reports/present/timeline_tables.hpp"

namespace gpuwork {
namespace {

struct SummaryTable {
  const char* name;
  Table (*make)(const Run&, const Summary&);
  const char* needs;        ///< What a run must have for the table to have rows.
  bool of_timeline = true;  ///< It totals the timeline, and is part of a recording's summary.
  Topic topic = Topic::more;
};

constexpr const char* kNeedsSteps =
    "a recording with steps, from a range that --step names or from launches that repeat";

constexpr const char* kNeedsWork = "a recording with GPU work, and no --kernel";
constexpr const char* kNeedsIdleTime = "a recording with idle time, and no --kernel";

constexpr const char* kNeedsLines =
    "a run that was recorded with stacks, and in them a frame of your own code, which --own-code can name";

constexpr const char* kNeedsLive = "samples of GPU work from `gpuwork record --live-counters`";

constexpr auto kSummaryTables = std::to_array<SummaryTable>({
    {"benchmarks", benchmark_table, "benchmarks", false},
    {"phases", phase_table, "benchmarks with phases", false},
    {"benchmark-time", benchmark_time_table, "benchmarks with their timeline", false},
    {"sweeps", size_sweep_table, "three benchmarks that differ only in n or bytes", false},
    {"findings", finding_table, "a timeline in which a change would save time", false},
    {"steady-devices", steady_device_table, kNeedsWork},
    {"steady-lines", steady_line_table, kNeedsLines, true, Topic::lines},
    {"steady-kernels", steady_kernel_table, kNeedsWork, true, Topic::kernels},
    {"steady-idle", steady_idle_table, kNeedsIdleTime},
    {"steady-gaps", steady_gap_table, kNeedsIdleTime},
    {"run-phases", run_phase_table, kNeedsSteps},
    {"steps", step_table, kNeedsSteps},
    {"step-kernels", step_kernel_table, "a recording with steps whose kernels were traced singly"},
    {"devices", device_table, "a timeline with GPU work"},
    {"idle", idle_table, kNeedsIdleTime},
    {"communication", communication_table, "kernels that communicate"},
    {"collectives", collective_table,
     "collectives with their process groups, which only newer versions of PyTorch's profiler and of NCCL give"},
    {"balance", balance_table, "a recording of several GPUs, and no --kernel"},
    {"peer-copies", peer_copy_table, "copies between GPUs"},
    {"critical-path", critical_path_table, kNeedsWork},
    {"gaps", gap_table, kNeedsIdleTime},
    {"lines", line_table, kNeedsLines, true, Topic::lines},
    {"kernels", kernel_table, "a timeline with kernels", true, Topic::kernels},
    {"copies", copy_table, "a timeline with copies or memsets"},
    {"ranges", range_table, "NVTX ranges or annotations", true, Topic::ranges},
    {"range-time", range_time_table, "ranges that launch GPU work"},
    {"calls", call_table, "a timeline with API calls"},
    {"failed-calls", failed_call_table, "an API call that failed"},
    {"memory", memory_table, "a timeline with allocations"},
    {"overheads", overhead_table, "records of the tracer's or the driver's own time"},
    {"threads", thread_table, "a timeline with threads", false},
    {"limits", limit_table, "the limit_ rows of `gpuwork bench`", false},
    {"roofline", roofline_table, "kernels with their launch shapes", false},
    {"counters", counter_table, "--counters on `gpuwork bench` or `record`", false},
    {"source", source_line_table, "--source on `gpuwork bench` or `record`", false},
    {"causes", cause_table,
     "a kernel whose instructions --source with --counters has counted, and that does avoidable work", false},
    {"live-kernels", live_kernel_table, kNeedsLive, false},
    {"live-ranges", live_range_table, "`gpuwork record --live-counters`, and ranges that launch GPU work", false},
    {"live-devices", live_device_table, kNeedsLive, false},
    {"conditions", conditions_table, "a timeline with telemetry", false},
});

/// A run without phases has one set of tables, and it goes by the whole run's names.
bool repeats_whole_run(std::string_view name, const Summary& summary) {
  return name.starts_with("steady-") && summary.explanation.phases.empty();
}

const SummaryTable& summary_table_named(std::string_view name) {
  for (const SummaryTable& entry : kSummaryTables) {
    if (entry.name == name) return entry;
  }
  throw InputError(fmt::format("there is no table '{}'", name));
}

}  // namespace

std::vector<std::string> summary_table_names() {
  std::vector<std::string> names(kSummaryTables.size());
  std::ranges::transform(kSummaryTables, names.begin(), &SummaryTable::name);
  return names;
}

Table summary_table(std::string_view name, const Run& run, const Summary& summary) {
  Table table = summary_table_named(name).make(run, summary);
  table.key = name;
  return table;
}

std::string main_table_name(const Run& run) { return run.benchmarks.empty() ? "kernels" : "benchmarks"; }

void add_recording_tables(Document& document, const Run& run, const Summary& summary, std::size_t most_rows) {
  const bool has_phases = !summary.explanation.phases.empty();
  for (const SummaryTable& entry : kSummaryTables) {
    if (!entry.of_timeline || repeats_whole_run(entry.name, summary)) continue;
    const bool of_devices = entry.make == (has_phases ? steady_device_table : device_table);
    const bool leads = of_devices || entry.make == (has_phases ? steady_kernel_table : kernel_table) ||
                       entry.make == (has_phases ? steady_line_table : line_table) || entry.make == failed_call_table;
    if (!leads && document.depth == Depth::brief) continue;
    Table table = summary_table(entry.name, run, summary);
    if (!of_devices) table.most_rows = most_rows;
    if (entry.make == (has_phases ? steady_line_table : line_table) && table.rows.empty() && !table.note.empty())
      document.add(
          entry.topic,
          Prose{{{"No GPU work has a line of your own code; --own-code PATH says which code is yours.", Tone::faint}}});
    document.add(of_devices ? Topic::verdict : entry.topic, std::move(table));
    if (of_devices) document.add(Topic::verdict, steady_facts(run, summary));
  }
}

void add_remaining_tables(Document& document, const Run& run, const Summary& summary) {
  std::set<std::string> held{"findings"};  // As a list.
  for (const auto& [topic, block] : document.sections) {
    const auto* table = std::get_if<Table>(&block);
    if (table != nullptr && topic != Topic::workloads) held.insert(table->key);
  }
  for (const SummaryTable& entry : kSummaryTables) {
    if (held.contains(entry.name) || repeats_whole_run(entry.name, summary)) continue;
    Table table = summary_table(entry.name, run, summary);
    if (table.rows.empty()) continue;
    table.note = summary_table_caveat(table, run, summary).value_or("");
    document.add(entry.topic == Topic::kernels || entry.topic == Topic::lines ? entry.topic : Topic::more,
                 std::move(table));
  }
}

std::optional<std::string> summary_table_caveat(const Table& table, const Run& run, const Summary& summary) {
  const SummaryTable& asked = summary_table_named(table.key);
  if (!table.rows.empty()) {
    if (!asked.of_timeline || summary.benchmarks.empty()) return std::nullopt;
    return "This table totals only the few iterations of each benchmark that the timeline keeps.";
  }
  std::vector<std::string> others;
  for (const SummaryTable& entry : kSummaryTables) {
    if (!entry.make(run, summary).rows.empty()) others.emplace_back(entry.name);
  }
  return fmt::format("The table '{}' is empty: it needs {}. This run has {}.", table.key, asked.needs,
                     others.empty() ? "no other" : join(others, ", "));
}

}  // namespace gpuwork
