// The lines of a recorded program whose work grew or is new. They explain a comparison, and never decide it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/gate/line_work.hpp"

namespace gpuwork {

struct LineChange {
  CodeLine where;
  std::optional<CodeLine> base_where;  ///< None if no line of the base did the like.
  LineFigures base, changed;
  bool more_operations = false, more_waits = false, more_gpu_time = false, more_idle_time = false;
  std::vector<std::int64_t> alike;  ///< Lines of its function with the same work, any of which may be the added one.

  [[nodiscard]] bool more_work() const { return more_operations || more_waits || more_gpu_time; }
};

struct LineChanges {
  bool per_step = false;          ///< The figures are of the mean step, and not of the whole run.
  std::vector<LineChange> lines;  ///< By falling growth, but those that only have more idle time last.
};

/// What the gate has judged slower, and not because of the machine.
struct Slowdowns {
  bool gpu_time = false, host_time = false;
  std::set<std::string> kernels;

  [[nodiscard]] bool any() const { return gpu_time || host_time || !kernels.empty(); }
};

/// A time counts only beside a slowdown of its kind. A count needs none, if the program's time has grown at all.
std::vector<LineChange> find_line_changes(const ProgramLines& base, const ProgramLines& changed,
                                          const Slowdowns& slower);

}  // namespace gpuwork
