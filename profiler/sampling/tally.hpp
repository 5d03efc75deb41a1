// Gives each traced operation to the iteration and phases that launched it, and collects their metrics.
#pragma once

#include <span>

#include "reports/measure/totals_series.hpp"
#include "reports/model/intervals.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

/// Stretches of the host's wall clock.
struct PhaseMark {
  std::string name;
  Interval unix_ns;
};

struct IterationMark {
  Interval unix_ns;  ///< From before the first launch until the GPU is idle.
  std::vector<PhaseMark> phases;
};

/// The operations of each iteration, in the order of their launches. One without a launch (a migration, a kernel that
/// a kernel started) belongs to the iteration that it lies in, because the GPU is idle between iterations; if it lies
/// in one only partly, it is counted in `unlinked`. So is all work of a trace that has no calls.
struct Attribution {
  std::vector<std::vector<Index>> operations;
  std::int64_t unlinked = 0;
};
Attribution attribute_operations(const Run& trace, std::span<const IterationMark> iterations);

/// The totals of each iteration and phase, over any number of traces.
class IterationSeries {
 public:
  void add(const Run& trace, std::span<const IterationMark> iterations, const Attribution& attribution);

  [[nodiscard]] std::int64_t count() const { return iterations_.size(); }
  /// The values that must be tight for sampling to stop: the GPU's busy time, or the wall time if it did nothing.
  [[nodiscard]] std::vector<double> leading_values() const;
  [[nodiscard]] std::vector<double> values(std::string_view metric) const { return iterations_.values(metric); }

  /// `metrics`, `work` and `phases`. Where only some iterations have a kind of work, the others count as 0.
  [[nodiscard]] BenchmarkRepetition result() const;

 private:
  /// For each of the trace's works, its position in `works_`.
  std::vector<Index> work_keys(const Run& trace, const Attribution& attribution);

  TotalsSeries iterations_;
  std::vector<std::pair<std::string, TotalsSeries>> phases_;
  std::vector<Work> works_;  ///< In the order of first launch.
};

}  // namespace gpuwork
