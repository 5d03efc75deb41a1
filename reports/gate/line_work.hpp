// What each line of a recorded program did, in a step or in all.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/measure/code_lines.hpp"
#include "reports/measure/steps.hpp"

namespace gpuwork {

struct LineFigures {
  double operation_count = 0, gpu_ns = 0, wait_count = 0, wait_ns = 0, idle_ns = 0;

  [[nodiscard]] double gpu_and_idle_ns() const { return gpu_ns + idle_ns; }
  [[nodiscard]] bool is_only_idle() const { return operation_count == 0 && wait_count == 0; }
};

struct NamedWork {
  double count = 0, ns = 0;
};

struct LineWork {
  CodeLine where;
  std::vector<LineFigures> repetitions;
  LineFigures mean;
  std::map<std::string, NamedWork> works;  ///< Means, by name.
  std::set<std::array<std::int64_t, 3>> grids;
};

struct ProgramLines {
  std::vector<LineWork> lines;  ///< By file and line.
  LineWork all;                 ///< With what has no line.
};

/// Of the mean step, or without steps of the whole run. Only the repetitions that finished count.
ProgramLines program_lines(const Run& run, const AnalysisOptions& options, const Steps& steps);

}  // namespace gpuwork
