// What the user chooses of a run, and how a report stores that choice as its default.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/model/intervals.hpp"
#include "reports/model/own_code.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

/// An operation is kept if it passes every part that is given, through any one of that part's entries.
struct RunFilter {
  std::vector<std::string> devices;  ///< An id, "host:id", or the start of a UUID.
  std::vector<std::string> ranges;   ///< Whole names, in which `*` is any text and `?` one character.
  std::vector<std::string> kernels;  ///< The same, anywhere in the name.
  std::optional<Ns> from_ns, to_ns;  ///< Operations that start in the window are kept whole.

  [[nodiscard]] bool empty() const { return *this == RunFilter{}; }
  [[nodiscard]] Interval window() const { return {from_ns.value_or(kAllTime.start), to_ns.value_or(kAllTime.end)}; }
  bool operator==(const RunFilter&) const = default;
};

struct AnalysisOptions {
  RunFilter filter;  ///< What `filter_run` has cut the run with.
  std::string step;  ///< The name of the range that marks a step.
  CodeBoundary code;
};

/// Each option that is not given comes from the run's settings, if they hold it.
AnalysisOptions with_stored_defaults(AnalysisOptions options, const Run& run);

/// The entries of Run::settings that store the options: "step", "filter.range" and so on.
std::map<std::string, std::string> settings_of(const AnalysisOptions& options);

}  // namespace gpuwork
