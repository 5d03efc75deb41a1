// Follows one process's steps from one stretch of its timeline to the next, and picks out the slow ones.
#pragma once

#include <deque>

#include "reports/measure/steps.hpp"

namespace gpuwork {

/// Times are those of the stretch in which it was found. A step lasts from the end of the one before it.
struct SlowStep {
  Interval time, usual;
  Interval surroundings;
};

class StepHistory {
 public:
  /// Judges the stretch's steps that no earlier stretch had. Unless it `is_last`, the final few wait for the next.
  std::vector<SlowStep> add(const Run& stretch, const AnalysisOptions& options, bool is_last);

  /// The next stretch should reach back to this time on the wall clock.
  [[nodiscard]] std::int64_t needed_from_unix_ns() const { return needed_from_unix_ns_; }
  /// Only its figures of steps are set.
  [[nodiscard]] const JobTotals& totals() const { return totals_; }
  /// The times of up to a thousand.
  [[nodiscard]] std::vector<double> recent_ns() const { return {recent_.begin(), recent_.end()}; }

 private:
  [[nodiscard]] bool is_slow(Ns ns);
  void remember(Ns ns);

  JobTotals totals_;
  std::deque<double> recent_;
  double usual_operations_ = 0;
  double slow_from_ns_ = 0;
  std::size_t until_update_ = 0;
  std::int64_t judged_until_unix_ns_ = 0, needed_from_unix_ns_ = 0;
};

/// Cuts the stretch down to the step's surroundings, and marks it and the usual step with ranges.
Run report_of(Run stretch, const SlowStep& slow);

}  // namespace gpuwork
