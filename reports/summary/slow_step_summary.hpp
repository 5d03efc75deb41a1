// What tells the slow step that `watch` has marked from the usual one beside it.
#pragma once

#include "reports/explain/explanation.hpp"
#include "reports/formats/json/json_fwd.hpp"

namespace gpuwork {

/// Of all operations of one name. A copy is named by its direction.
struct WorkGrowth {
  std::string name;
  WorkKind kind = WorkKind::kernel;
  WorkSum slow, usual;
  std::optional<CodeLine> where;  ///< Of the longest in the slow step.
};

struct SlowStepSummary {
  std::optional<std::int64_t> rank;
  Interval time;
  Ns usual_ns = 0;
  Ns idle_ns = 0, usual_idle_ns = 0;  ///< In which no GPU works.
  std::optional<Gap> gap;             ///< The longest in it.
  std::vector<WorkGrowth> work;       ///< What took longer than usual, by falling difference; up to five.
};

/// None unless the run has both marks. `gaps` are its longest, in order.
std::optional<SlowStepSummary> summarize_slow_step(const Run& run, const std::vector<Gap>& gaps,
                                                   const CodeBoundary& boundary);

void to_json(Json& json, const SlowStepSummary& slow);

}  // namespace gpuwork
