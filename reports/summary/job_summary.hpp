// A job that is read and measured rank by rank, and never held at once.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "reports/base/error.hpp"
#include "reports/explain/collectives.hpp"
#include "reports/measure/host_summary.hpp"
#include "reports/summary/odd_ranks.hpp"
#include "reports/summary/stuck_summary.hpp"

namespace gpuwork {

struct JobSummary {
  Run outline;  ///< The inputs' outlines, merged. It has the job's devices, loss and warnings.
  std::optional<ClockAgreement> clocks;
  std::vector<DeviceSummary> devices;
  std::vector<std::pair<std::string, KernelTotal>> kernels;  ///< By falling total time.
  std::optional<Balance> balance;                            ///< From `find_loads`.
  std::optional<std::int64_t> late_rank;                     ///< The only one on the balance's late GPU.
  std::vector<RankSummary> ranks;                            ///< In order.
  std::vector<OddRank> odd_ranks;
  JobCollectives collectives;
  std::vector<StuckSummary> stuck;
  std::optional<JobTotals> whole_job;
  std::int64_t operations = 0;
};

/// The inputs can be read, but not rank by rank.
struct NotOneJob : InputError {
  using InputError::InputError;
};

/// Takes what `load_runs` takes, and works on all cores. The options must have no filter.
/// Throws NotOneJob unless the inputs are the ranks of one run of a job, and InputError for the first that is bad.
JobSummary summarize_job(const std::vector<std::filesystem::path>& paths, const AnalysisOptions& options = {});

}  // namespace gpuwork
