// The state of the row that a benchmark program is in.
#pragma once

#include "profiler/gbench/plan/plan.hpp"
#include "profiler/rows/session.hpp"

namespace gpuwork {

struct RunningRow {
  Session& session;
  const PlannedRow& plan;
  Benchmark result;  ///< `measure` adds its one repetition.
  PhaseLog phases;
  std::function<ControlRig*()> controls;  ///< Gives those of its first GPU; empty if it has no controls.
};

/// The row whose function is running, or null.
RunningRow* running_row();
void set_running_row(RunningRow* row);

}  // namespace gpuwork
