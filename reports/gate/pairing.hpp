// Finds each subject's counterpart in the other run.
#pragma once

#include <string>
#include <vector>

#include "reports/gate/subject.hpp"

namespace gpuwork {

/// One side is null for a subject that was added or removed.
struct SubjectPair {
  const Subject* base = nullptr;
  const Subject* changed = nullptr;

  [[nodiscard]] const Subject& latest() const { return changed != nullptr ? *changed : *base; }
};

/// Equal names pair first. Of the rest, those that differ only in ignored parameters pair one to one, the nearest
/// values first. The order is the new run's, then what was removed. Throws InputError for a parameter that no row has.
std::vector<SubjectPair> pair_subjects(const std::vector<Subject>& base, const std::vector<Subject>& changed,
                                       const std::vector<std::string>& ignored_params);

/// "cycles 2000 -> 2040"; empty if the parameters are equal.
std::string parameter_changes(const Subject& base, const Subject& changed);

}  // namespace gpuwork
