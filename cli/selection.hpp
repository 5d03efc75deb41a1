// The options with which commands choose a part of a run, its steps, and the code that is the user's own.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "reports/model/filter.hpp"

namespace gpuwork::cli {

/// The files that become one run.
Option run_files_option(std::vector<std::string>& files);

class Selection {
 public:
  /// A command's own options, followed by these.
  std::vector<Option> after(std::vector<Option> options);
  /// The same for a command that names no lines.
  std::vector<Option> filters_after(std::vector<Option> options);

  /// Throws InputError for a time that is none, or an empty path.
  [[nodiscard]] AnalysisOptions options() const;

  /// Throws InputError for a filter on benchmarks, whose figures it could not change.
  [[nodiscard]] Run of(Run run) const;
  /// Cuts the timeline, and leaves the benchmarks as they are. It also warns of idle paths.
  [[nodiscard]] Run of_timeline(Run run) const;

  /// For a result that is made without looking for steps, where a --step that fits no range is no error.
  void warn_of_idle_step(const Run& run) const;
  /// For each path of --own-code and --library-code that is in no frame of any of the runs.
  void warn_of_idle_paths(const std::vector<const Run*>& runs) const;

 private:
  RunFilter filter_;
  CodeBoundary code_;
  std::string from_, to_, step_;
};

}  // namespace gpuwork::cli
