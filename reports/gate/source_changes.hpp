// What `--source` shows of the kernels that became slower or faster. It explains a comparison, and never decides it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/gate/launch_changes.hpp"
#include "reports/qualify/causes.hpp"

namespace gpuwork {

/// A line on one side.
struct TimedLine {
  SourcePlace where;
  double share = 0;          ///< Of the kernel's samples.
  std::optional<double> ns;  ///< That share of a launch. None if the samples are also of launches outside the row.
  std::string stall;
};

/// A side is missing if it has no samples of a like line.
struct TimedLinePair {
  std::optional<TimedLine> base, changed;
};

/// It has a cause or a line.
struct SourceChange : LaunchChange {
  /// Those that only the slower side has, at that side's lines: new in a slower kernel, and gone from a faster one.
  std::vector<KernelCause> causes;
  /// Those whose time changed most, in the kernel's direction. They may be the victims of other lines.
  std::vector<TimedLinePair> lines;
  bool counted = false;  ///< Both sides have the counts that causes are found in.
};

/// In the order of `launches`.
std::vector<SourceChange> find_source_changes(const Run& base, const Run& changed,
                                              const std::vector<LaunchChange>& launches,
                                              const AnalysisOptions& options);

}  // namespace gpuwork
