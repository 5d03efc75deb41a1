// Explains a run.
#pragma once

#include <vector>

#include "reports/explain/accounts.hpp"
#include "reports/explain/recording_replay.hpp"

namespace gpuwork {

/// How much is spent on an explanation. Each of many ranks gets less than a run by itself.
struct Effort {
  std::size_t most_replayed_operations = kMostReplayedOperations;
  bool with_lines = true;  ///< Without the tables of lines, findings still cite theirs.
  std::launch threads = std::launch::async | std::launch::deferred;
};

/// The options hold the run's stored defaults already.
RunExplanation explain_run(const Meter& meter, const WorkSummaries& summaries, const AnalysisOptions& options,
                           const Effort& effort = {});

}  // namespace gpuwork
