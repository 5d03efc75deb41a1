// Compares recorded jobs by their steps, so that runs of unequal length compare.
#pragma once

#include <string>
#include <vector>

#include "reports/gate/subject.hpp"

namespace gpuwork {

/// If both runs have steps, adds the subject "step" to each side's `subjects_of`. Where the steps are marked or
/// differ in number, the totals give way to figures of the median step. Returns a note for the reader, or nothing.
std::string compare_by_steps(const Run& base, const Run& changed, std::vector<Subject>& base_subjects,
                             std::vector<Subject>& new_subjects);

}  // namespace gpuwork
