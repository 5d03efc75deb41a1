// The parts of a summary's document, which summary_document.cpp puts in order.
#pragma once

#include "reports/present/document.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

/// What limits the run, and which change would save the most.
void add_opening(Document& document, const Run& run, const Summary& summary);
/// For a balance that has a late GPU.
std::string late_sentence(const Run& run, const Balance& balance);
/// The step, other loops, start-up and the tracer's cost. Some may be empty.
std::vector<std::string> step_sentences(const Run& run, const RunExplanation& explanation);
/// Why the GPUs idle in the steady state, and their clocks.
Facts steady_facts(const Run& run, const Summary& summary);
/// A recording's findings one by one, or those of benchmarks by rule with up to `most_rows` rows each.
void add_findings(Document& document, const Run& run, const Summary& summary, std::size_t most_rows);

/// The title; what was run, where and when; and the run's warnings and losses.
void add_run_heading(Document& document, const Run& run, const Summary& summary);
/// Each kind of GPU and of host, and the settings.
void add_machine(Document& document, const Run& run);

/// A table for each workload with its parameters as columns, then failures and warnings.
void add_benchmarks(Document& document, const Run& run, const Summary& summary);
/// Many benchmarks on about one screen. Of the whole built-in suite it leaves out the rows that the table of limits
/// stands for, and all but the largest size of a sweep. A row that failed is never left out.
void add_benchmark_overview(Document& document, const Run& run, const Summary& summary);

/// Each kernel's bound and counters.
void add_roofline(Document& document, const Run& run, const Summary& summary, std::size_t most_rows);
/// The limits, the soak, the conditions and the shortfalls.
void add_qualification(Document& document, const Run& run, const Summary& summary);

}  // namespace gpuwork
