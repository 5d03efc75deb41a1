// The reports that `watch` writes of stuck work and of slow steps, and the line that announces each.
#pragma once

#include <deque>

#include "runner/watched_process.hpp"

namespace gpuwork {

/// All functions throw InputError if a report cannot be written.
class WatchReports {
 public:
  /// `infix` tells this supervisor's files from those of other ranks, and `context` describes the job.
  WatchReports(std::filesystem::path folder, std::string infix, Run context, AnalysisOptions options)
      : folder_(std::move(folder)),
        infix_(std::move(infix)),
        context_(std::move(context)),
        options_(std::move(options)) {}

  /// The run holds the last seconds, and among its hangs those that are new.
  void add_stuck(Run run, const std::vector<HangKey>& news);
  /// Notes in their reports that the hangs of this segment have ended.
  void add_ends(const Run& segment);
  void add_slow(const Run& stretch, const SlowStep& slow);

 private:
  struct StuckReport {
    std::filesystem::path path;
    std::vector<HangKey> hangs;
  };

  std::filesystem::path next_path(std::string_view kind, std::int64_t& count) const;

  const std::filesystem::path folder_;
  const std::string infix_;
  const Run context_;
  const AnalysisOptions options_;
  std::int64_t stuck_count_ = 0, slow_count_ = 0;
  std::deque<StuckReport> stuck_;
  std::multimap<Ns, std::filesystem::path> slow_;  ///< By the time lost.
};

}  // namespace gpuwork
