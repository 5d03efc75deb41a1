// Adds up one process's segments, one after another.
#pragma once

#include "reports/measure/sampled_graphs.hpp"
#include "reports/model/intervals.hpp"

namespace gpuwork {

class RunningTotals {
 public:
  /// The time between two segments' work is idle: all of it if tracing was never off, or else what lies in the window
  /// of the earlier work. When a later window opens, the GPU may be busy with work that is not traced.
  explicit RunningTotals(bool always_traced) : always_traced_(always_traced) {}

  /// The run is one segment, read alone.
  void add(const Run& segment);
  /// Some segments never came, so the time before the next one was not idle.
  void add_missing(std::int64_t segments);

  /// No sum ever falls, as Prometheus expects of a counter.
  [[nodiscard]] const JobTotals& totals() const { return totals_; }
  /// Where the last window ends on the wall clock. There is none if tracing is never off.
  [[nodiscard]] std::optional<std::int64_t> traced_until_unix_ns() const;

 private:
  void add_windows(const Run& segment);
  void add_time_since_last(const Run& segment, const std::vector<Index>& of_device, JobTotals& more);

  bool always_traced_;
  JobTotals totals_;
  GraphSamples graphs_;
  std::map<std::int64_t, std::int64_t> busy_until_unix_ns_;  ///< By the GPU's id.
  TimeSet windows_;                                          ///< The latest ones, on the wall clock.
};

}  // namespace gpuwork
