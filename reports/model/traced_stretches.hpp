// The one definition of what a span leaves out: the time between repetitions, and between recording windows.
#pragma once

#include <map>
#include <vector>

#include "reports/model/intervals.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

/// Empty for a process without windows, which is traced throughout.
TimeSet windows_of(const Timeline& timeline, Index process);

/// Collects operations, and gives the time from the first to the last of them in each stretch that was traced without
/// a break: a window, or a repetition that has none. The run must outlive it.
class TracedStretches {
 public:
  explicit TracedStretches(const Run& run);

  /// Each `group` has spans of its own.
  void add(Index operation, Index group);
  /// By group, in no order.
  [[nodiscard]] std::vector<std::vector<Interval>> spans(std::size_t groups) const;

 private:
  const Run& run_;
  std::vector<std::map<Ns, Index>> windows_;  ///< For each process, the timeline's windows by their starts.
  std::map<std::pair<Index, Index>, Interval> spans_;
};

}  // namespace gpuwork
