#include "reports/present/line_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/join.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/measure/sampled_graphs.hpp"
#include "reports/present/line_words.hpp"

namespace gpuwork {
namespace {

/// People see no cell for a figure that is 0; programs get it.
Cell blank_if_zero(Cell cell) {
  if (cell.value == 0.0) cell.text.clear();
  return cell;
}

Cell line_time_cell(Ns ns) { return blank_if_zero(duration_cell(ns)); }

std::string line_table_note(const Run& run, const LineSummaries& lines) {
  const LineTotals none = lines.without_line.value_or(LineTotals());
  Ns gpu_ns = none.gpu_ns(), idle_ns = none.idle_ns;
  for (const LineSummary& row : lines.rows) {
    gpu_ns += row.gpu_ns();
    idle_ns += row.idle_ns;
  }
  std::vector<std::string> notes;
  for (const auto& [what, part, whole] : {std::tuple("GPU", none.gpu_ns(), gpu_ns), {"idle", none.idle_ns, idle_ns}}) {
    if (part <= whole / 1000) continue;
    notes.push_back(fmt::format("{} of the {} time ({}) has no line.",
                                format_percent(static_cast<double>(part) / static_cast<double>(whole)), what,
                                format_duration(static_cast<double>(part))));
  }
  if (!lines.rows.empty() && lines.with_idle_time && run.timeline.host_samples.size() == 0)
    notes.emplace_back("Idle time between two calls counts towards the second.");
  if (std::ranges::any_of(
          lines.rows, [](const LineSummary& row) { return row.where.line == 0 && !row.where.file.ends_with(".py"); })) {
    notes.emplace_back("Build with -g to get lines in place of functions.");
  }
  if (has_sampled_graphs(run.timeline))
    notes.emplace_back("The lines inside a graph have only the replays that were traced by node.");
  return join(notes, " ");
}

}  // namespace

void add_code_columns(Table& table) {
  table.columns.insert(
      table.columns.end(),
      {{"", ColumnKind::name, "file"}, {"", ColumnKind::number, "line"}, {"", ColumnKind::name, "function"}});
}

void add_code_cells(const CodeLine* line, std::vector<Cell>& row) {
  if (line != nullptr)
    row.insert(row.end(), {{line->file}, line->line > 0 ? count_cell(line->line) : Cell(), {line->function}});
}

Table table_of_lines(const Run& run, const LineSummaries& lines) {
  using enum ColumnKind;
  Table table{.title = "Lines",
              .columns = {{"Line", name, "where"},
                          {"Kernels", number, "kernel_count"},
                          {"GPU time", number, "gpu_ns"},
                          {.title = "In kernels", .key = "kernel_ns", .least = Depth::appendix},
                          {.title = "In copies", .key = "copy_ns", .least = Depth::full},
                          {"GPU idle", number, "idle_ns"},
                          {"Waits", number, "wait_count"},
                          {"Host waited", number, "wait_ns"}},
              .note = line_table_note(run, lines)};
  add_code_columns(table);
  const LineWords words(run.timeline);
  for (const LineSummary& row : lines.rows) {
    table.rows.push_back({{words.label(row.where)},
                          blank_if_zero(count_cell(row.kernel_count)),
                          line_time_cell(row.gpu_ns()),
                          line_time_cell(row.kernel_ns),
                          line_time_cell(row.all_copies().ns),
                          lines.with_idle_time ? line_time_cell(row.idle_ns) : Cell(),
                          blank_if_zero(count_cell(row.wait_count)),
                          line_time_cell(row.wait_ns)});
    add_code_cells(&row.where, table.rows.back());
  }
  return table;
}

Table line_table(const Run& run, const Summary& summary) { return table_of_lines(run, summary.explanation.lines); }

}  // namespace gpuwork
