// The lines of the user's code as a table.
#pragma once

#include "reports/present/table.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

Table table_of_lines(const Run& run, const LineSummaries& lines);
Table line_table(const Run& run, const Summary& summary);

/// Adds the columns `file`, `line` and `function` for programs, and their cells to a row.
void add_code_columns(Table& table);
void add_code_cells(const CodeLine* line, std::vector<Cell>& row);

}  // namespace gpuwork
