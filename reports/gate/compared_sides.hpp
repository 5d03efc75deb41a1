// Chooses what is measured of two runs, so that the two sides are of the same thing.
#pragma once

#include <string>
#include <vector>

#include "reports/gate/measurement.hpp"
#include "reports/measure/steps.hpp"

namespace gpuwork {

struct MeasuredSides {
  std::vector<Measurement> base, changed;
  Steps base_steps, new_steps;  ///< Empty unless the steps are compared.
  std::vector<std::string> notes;
  std::string obstacle;  ///< Steps that were only guessed differ in number, and nobody said that a step is the unit.
  std::string unless_run_holds;  ///< An obstacle if the run at equal steps is slower, though it fails nothing.
};

/// Each side's `measurements_of`. If both have steps, their rows are added; where the steps are marked or differ in
/// number, the totals give way to those. Under a filter, no time is kept that holds work which it left out.
MeasuredSides measure_sides(const Run& base, const Run& changed, const AnalysisOptions& options, bool per_step);

}  // namespace gpuwork
