// Adds up the work, the waits and the idle time of each line of the user's code.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "reports/explain/host_stacks.hpp"
#include "reports/measure/phases.hpp"

namespace gpuwork {

/// A part of a run.
struct LineScope {
  std::function<bool(Index)> holds;  ///< Of an operation. Without it, all count.
  std::vector<TimeSet> times;        ///< For each process, when its waits and idle time count. Without them, always.
  bool with_idle_time = true;
};

/// By position in CodeLines::all, and under kNone what has no line.
using TotalsByLine = std::map<Index, LineTotals>;

/// One for each repetition. The run must have stacks.
std::vector<TotalsByLine> measure_lines(const Meter& meter, const HostStacks& stacks, const LineScope& scope);

/// Of all repetitions together. Empty for a run without stacks.
LineSummaries summarize_lines(const Meter& meter, const HostStacks& stacks, const LineScope& scope);

/// The times must outlive it.
LineScope steady_scope(const Run& run, const SteadyTimes& steady);

}  // namespace gpuwork
