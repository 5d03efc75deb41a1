// `--by-rank` and `--merged`, and the choice between the two ways to read a job when neither is given.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cli/command.hpp"
#include "reports/render/output_format.hpp"
#include "reports/summary/job_summary.hpp"

namespace gpuwork::cli {

class RankOptions {
 public:
  /// A command's own options, followed by these.
  std::vector<Option> after(std::vector<Option> options);

  /// The job, if it was asked for or people will read the result. Programs get the merged run unless they ask.
  /// Throws InputError if `--by-rank` cannot take effect.
  [[nodiscard]] std::optional<JobSummary> job_of(const std::vector<std::filesystem::path>& paths,
                                                 const AnalysisOptions& options, Form form, bool one_table) const;
  /// Otherwise it is small enough to be shown merged.
  [[nodiscard]] bool shows_by_rank(const JobSummary& job) const;

 private:
  bool by_rank_ = false, merged_ = false;
};

}  // namespace gpuwork::cli
