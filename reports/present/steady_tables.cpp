#include "reports/present/steady_tables.hpp"

#include "reports/present/explanation_tables.hpp"
#include "reports/present/line_tables.hpp"
#include "reports/present/timeline_tables.hpp"

namespace gpuwork {
namespace {

const SteadyState& steady_state_of(const Summary& summary) {
  static const SteadyState none;
  return summary.explanation.steady ? *summary.explanation.steady : none;
}

Table of_steady_state(Table table, const Summary& summary) {
  table.title = steady_title(std::move(table.title), summary);
  return table;
}

}  // namespace

std::string steady_title(std::string title, const Summary& summary) {
  return summary.explanation.phases.empty() ? std::move(title) : title + " in the steady state";
}

Table run_phase_table(const Run& /*run*/, const Summary& summary) {
  using enum ColumnKind;
  Table table{"Phases",
              {{"Phase", word, "kind"},
               {"At", number, "start_ns"},
               {"Length", number, "duration_ns"},
               {"Chief cause", word, "cause"},
               {"Its time", number, "cause_ns"}}};
  for (const RunPhase& phase : summary.explanation.phases) {
    table.rows.push_back({{std::string(name_of(phase.kind))},
                          linked(duration_cell(phase.time.start), {.kind = LinkKind::stretch, .stretch = phase.time}),
                          duration_cell(phase.time.length()),
                          {phase.cause ? std::string(name_of(*phase.cause)) : ""},
                          duration_cell(phase.cause_ns)});
  }
  return table;
}

Table steady_device_table(const Run& run, const Summary& summary) {
  Table table = empty_device_table();
  for (const auto& [device, account] : steady_state_of(summary).devices) add_device_row(table, run, device, account);
  return of_steady_state(std::move(table), summary);
}

Table steady_idle_table(const Run& /*run*/, const Summary& summary) {
  return of_steady_state(table_of_idle_time(steady_state_of(summary).devices), summary);
}

Table steady_gap_table(const Run& run, const Summary& summary) {
  return of_steady_state(table_of_gaps(run, summary, steady_state_of(summary).gaps), summary);
}

Table steady_line_table(const Run& run, const Summary& summary) {
  return of_steady_state(table_of_lines(run, steady_state_of(summary).lines), summary);
}

Table steady_kernel_table(const Run& run, const Summary& summary) {
  return of_steady_state(table_of_kernels(run, steady_state_of(summary).kernels), summary);
}

}  // namespace gpuwork
