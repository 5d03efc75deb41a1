// The rows of a comparison, before the gate's policy is applied to them.
#pragma once

#include <vector>

#include "reports/gate/comparison.hpp"
#include "reports/gate/pairing.hpp"

namespace gpuwork {

/// How two runs were taken, as far as it bears on every row.
struct Circumstances {
  bool in_turns = false;
  bool other_tracer = false;
  bool base_lost_records = false, new_lost_records = false;
};

Circumstances circumstances_of(const Run& base, const Run& changed);

/// Both are known, and not the same.
bool known_to_differ(const std::string& base, const std::string& changed);

/// The rows of each pair. Intervals are corrected for the number of rows in their family.
std::vector<std::vector<ComparisonRow>> judge_pairs(const std::vector<SubjectPair>& pairs,
                                                    const Circumstances& circumstances,
                                                    const std::vector<ThresholdRule>& thresholds);

}  // namespace gpuwork
