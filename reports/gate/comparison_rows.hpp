// The rows of a comparison, before the gate's policy is applied to them.
#pragma once

#include <vector>

#include "reports/gate/comparison.hpp"
#include "reports/gate/pairing.hpp"
#include "reports/gate/rounds.hpp"

namespace gpuwork {

/// How two runs were taken, as far as it bears on every row.
struct Comparability {
  bool in_turns = false;
  RoundSet looks, base_first;
  bool other_tracer = false;
  bool one_sampled_graphs = false;  ///< Its totals lack what is inside its graphs, and hold the gaps there.
  bool base_lost_records = false, new_lost_records = false;
};

Comparability comparability_of(const Run& base, const Run& changed);

/// Both are known, and not the same.
bool known_to_differ(const std::string& base, const std::string& changed);

/// The rows of each pair. Intervals are corrected for the number of rows in their family.
std::vector<std::vector<ComparedMetric>> judge_pairs(const std::vector<MeasurementPair>& pairs,
                                                     const Comparability& comparability,
                                                     const std::vector<ThresholdRule>& thresholds);

}  // namespace gpuwork
