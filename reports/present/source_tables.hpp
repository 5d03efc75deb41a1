// What `--source` finds inside kernels: the lines at which they wait, and the causes.
#pragma once

#include "reports/present/document.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

Table source_line_table(const Run& run, const Summary& summary);
Table cause_table(const Run& run, const Summary& summary);

/// Empty if no cause could save enough of all kernels' time.
std::string best_cause_sentence(const Summary& summary);

/// In a brief document, up to `most_rows` causes and the first lines of as many kernels.
void add_source(Document& document, const Run& run, const Summary& summary, std::size_t most_rows);

}  // namespace gpuwork
