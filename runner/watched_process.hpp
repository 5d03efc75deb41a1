// One process under `watch`, as its supervisor follows it through its segments.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "reports/journal/records.hpp"
#include "reports/watch/prometheus.hpp"
#include "reports/watch/running_totals.hpp"
#include "reports/watch/step_history.hpp"

namespace gpuwork {

/// By their numbers.
using Segments = std::map<std::int64_t, std::filesystem::path>;

/// What tells a hang from the others of its process.
using HangKey = std::pair<std::int64_t, std::int64_t>;
inline HangKey key_of(const Run& run, const Hang& hang) {
  return {hang.stream, run.start_unix_ns.value_or(0) + hang.since_ns};
}

class WatchedProcess {
 public:
  WatchedProcess(std::int64_t pid, journal::Time job_start, bool always_traced)
      : pid_(pid), job_start_(job_start), totals_(always_traced) {}

  /// Takes the segments that are on disk now. The newest is still open, unless the process or the job has ended.
  void list(Segments segments, bool job_has_ended);

  struct News {
    std::vector<HangKey> stuck;
    std::vector<Run> ended;  ///< Segments in which a hang has ended.
    std::vector<std::string> warnings;
  };
  /// Adds up the closed segments that are new.
  News read_new_segments();

  [[nodiscard]] bool has_unjudged_steps() const { return judged_ < counted_; }
  /// The slow steps, with the stretch in which they were found.
  std::pair<Run, std::vector<SlowStep>> judge_steps(const AnalysisOptions& options);

  /// The newest segments up to that number which hold about so many bytes, and at least two.
  [[nodiscard]] std::vector<std::filesystem::path> newest(std::uintmax_t bytes, std::int64_t last = INT64_MAX,
                                                          std::int64_t from_unix_ns = 0) const;
  /// Leaves so many of those that have been added up.
  void remove_old_segments(std::int64_t kept);

  [[nodiscard]] RankMetrics metrics() const;
  [[nodiscard]] std::int64_t counted() const { return counted_; }
  [[nodiscard]] bool has_ended() const { return ended_; }

 private:
  void take_hangs(const Run& segment, News& news);

  std::int64_t pid_;
  journal::Time job_start_;
  Segments segments_;
  bool ended_ = false;
  std::int64_t counted_ = kNone, judged_ = kNone;  ///< The numbers of the last segments.
  std::optional<std::int64_t> rank_;
  RunningTotals totals_;
  StepHistory steps_;
  std::set<HangKey> stuck_;
  std::int64_t stuck_count_ = 0;
};

}  // namespace gpuwork
