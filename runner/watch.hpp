// Runs a job under the capture for as long as it takes, within bounds of memory and disk.
#pragma once

#include <filesystem>

#include "reports/model/analysis_options.hpp"
#include "runner/record.hpp"

namespace gpuwork {

struct WatchRequest {
  std::vector<std::string> command;
  journal::CaptureSettings settings{.benchmarks_lead = false};  ///< Without those of segments.
  Ns keep_ns = 0;
  std::filesystem::path folder;
  Run context;
  AnalysisOptions options;
};

struct WatchOutcome {
  int status = 0;
  JobTotals totals;
};

/// Throws InputError, before the job starts, if the folder cannot be used. Later faults are only warned of.
WatchOutcome run_watched(const WatchRequest& request);

}  // namespace gpuwork
