#include "runner/watched_process.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ranges>

#include "reports/base/error.hpp"
#include "reports/formats/journal.hpp"
#include "reports/journal/file_names.hpp"
#include "reports/journal/read.hpp"

namespace gpuwork {
namespace {

namespace fs = std::filesystem;

/// Steps are looked for in at most so much of a journal, which is some 200 MB in memory.
constexpr std::uintmax_t kMostStretchBytes = 16 << 20;

/// A process in a namespace of its own has another id here, but it writes every second.
bool is_gone(std::int64_t pid, const fs::path& newest) {
  std::error_code error;
  return kill(static_cast<pid_t>(pid), 0) != 0 && errno == ESRCH &&
         fs::file_time_type::clock::now() - fs::last_write_time(newest, error) > std::chrono::seconds(3) && !error;
}

}  // namespace

void WatchedProcess::list(Segments segments, bool job_has_ended) {
  segments_ = std::move(segments);
  ended_ = ended_ || job_has_ended || is_gone(pid_, segments_.rbegin()->second);
}

WatchedProcess::News WatchedProcess::read_new_segments() {
  News news;
  for (const auto& [number, path] : segments_) {
    if (number <= counted_ || (!ended_ && number == segments_.rbegin()->first)) continue;
    if (number > counted_ + 1) totals_.add_missing(number - counted_ - 1);
    counted_ = number;
    try {
      const Run segment = read_journal_paths({path}, job_start_);
      if (segment.processes.empty()) throw InputError(path.string() + " is empty or gone");
      rank_ = segment.processes.front().rank;
      totals_.add(segment);
      take_hangs(segment, news);
      // What is said of an empty run is not true of a job that has an empty segment.
      std::ranges::remove_copy_if(segment.warnings, std::back_inserter(news.warnings), explains_an_empty_run);
    } catch (const InputError& error) {
      totals_.add_missing(1);
      news.warnings.emplace_back(error.what());
    }
  }
  if (ended_) stuck_.clear();
  return news;
}

void WatchedProcess::take_hangs(const Run& segment, News& news) {
  bool has_end = false;
  for (const Hang& hang : segment.hangs) {
    if (stuck_.insert(key_of(segment, hang)).second) {
      news.stuck.push_back(key_of(segment, hang));
      stuck_count_ += hang.waits_for_stream ? 0 : 1;
    }
    if (hang.ended_ns) stuck_.erase(key_of(segment, hang));
    has_end = has_end || hang.ended_ns;
  }
  if (has_end) news.ended.push_back(segment);
}

std::pair<Run, std::vector<SlowStep>> WatchedProcess::judge_steps(const AnalysisOptions& options) {
  judged_ = counted_;
  Run stretch = read_journal_paths(newest(kMostStretchBytes, counted_, steps_.needed_from_unix_ns()), job_start_);
  std::vector<SlowStep> slow = steps_.add(stretch, options, ended_);
  return {std::move(stretch), std::move(slow)};
}

std::vector<fs::path> WatchedProcess::newest(std::uintmax_t bytes, std::int64_t last, std::int64_t from_unix_ns) const {
  std::vector<fs::path> paths;
  std::uintmax_t taken = 0;
  for (const auto& [number, path] : std::views::reverse(segments_)) {
    if (number > last) continue;
    std::error_code gone;
    taken += fs::file_size(path, gone);
    if (gone || (taken > bytes && paths.size() >= 2)) break;
    paths.push_back(path);
    if (journal::time_in_name(path).value_or(journal::Time()).unix_ns < from_unix_ns) break;
  }
  return paths;
}

void WatchedProcess::remove_old_segments(std::int64_t kept) {
  std::erase_if(segments_, [&](const auto& segment) {
    std::error_code gone;
    return segment.first <= counted_ - kept && (fs::remove(segment.second, gone) || !gone);
  });
}

RankMetrics WatchedProcess::metrics() const {
  RankMetrics metrics{totals_.totals(), steps_.recent_ns(), !stuck_.empty(), totals_.traced_until_unix_ns()};
  metrics.totals.merge(steps_.totals());
  metrics.totals.rank = rank_;
  metrics.totals.stuck_count = stuck_count_;
  return metrics;
}

}  // namespace gpuwork
