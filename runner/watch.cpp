#include "runner/watch.hpp"

#include <fmt/core.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "reports/base/error.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/output_file.hpp"
#include "reports/base/terminal_text.hpp"
#include "reports/formats/journal.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/journal/file_names.hpp"
#include "reports/journal/launcher.hpp"
#include "reports/journal/read.hpp"
#include "runner/watch_reports.hpp"

namespace gpuwork {
namespace {

namespace fs = std::filesystem;
using WatchClock = std::chrono::steady_clock;

constexpr Ns kReviewPeriodNs = 200'000'000, kLongestSegmentNs = 1'000'000'000;
constexpr std::int64_t kLeastSegments = 5;
/// How far the supervisor may fall behind before a process removes segments that were not added up.
constexpr std::int64_t kSpareSegments = 30;
constexpr std::chrono::seconds kTotalsPeriod{5}, kStartUpPatience{300};
/// After looking for steps, it rests for so many times as long.
constexpr int kRestFactor = 3;
constexpr std::size_t kMostEndedProcesses = 16, kMostWarnings = 100;
/// Of each process, for the report of a hang.
constexpr std::uintmax_t kBytesBeforeHang = 2 << 20;

class Watcher {
 public:
  Watcher(const WatchRequest& request, fs::path journal, const std::string& infix, std::int64_t kept_segments)
      : request_(request),
        journal_(std::move(journal)),
        metrics_(request.folder / fmt::format("metrics{}.prom", infix)),
        kept_segments_(kept_segments),
        reports_(request.folder, infix, request.context, request.options) {}

  void review(bool job_has_ended) {
    or_warn([&] { list_processes(job_has_ended); });
    bool has_news = job_has_ended;
    for (WatchedProcess& process : std::views::values(processes_)) has_news = take_news(process) || has_news;
    if (job_has_ended || WatchClock::now() >= next_judging_) judge_steps();
    for (WatchedProcess& process : std::views::values(processes_)) process.remove_old_segments(kept_segments_);
    forget_ended_processes(job_has_ended ? SIZE_MAX : kMostEndedProcesses);
    if (!has_news && WatchClock::now() < next_totals_) return;
    or_warn([&] { write_totals(); });
    if (job_has_ended || WatchClock::now() - start_ > kStartUpPatience) warn_of_idle_step();
  }

  void write_totals() {
    next_totals_ = WatchClock::now() + kTotalsPeriod;
    const std::vector<RankMetrics> ranks = metrics_by_rank();
    const auto write = [](const fs::path& path, const std::string& text) {
      write_output(path, [&](const ByteSink& sink) { sink(text); });
    };
    write(journal_ / journal::kTotalsFile, encode_document({.whole_job = transformed(ranks, &RankMetrics::totals)}));
    write(metrics_, prometheus_text(ranks, request_.context.labels));
  }

  [[nodiscard]] JobTotals totals() const {
    return merged_totals(transformed(metrics_by_rank(), &RankMetrics::totals)).value_or(JobTotals());
  }

  /// Nothing that goes wrong here may cost the job its supervisor.
  void or_warn(const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      warn_once(error.what());
    }
  }

 private:
  void warn_once(const std::string& text) {
    if (warned_.size() < kMostWarnings && warned_.insert(text).second)
      std::fprintf(stderr, "gpuwork: warning: %s\n", terminal_text(text).c_str());
  }

  void warn_of_idle_step() {
    const std::string& step = request_.options.step;
    if (step.empty() || totals().step_count > 0) return;
    warn_once(fmt::format("No ranges called '{}' have launched work so far, so no step is judged.", step));
  }

  void list_processes(bool job_has_ended) {
    std::map<std::pair<std::string, std::int64_t>, Segments> found;
    for (const fs::path& file : journal_files(journal_)) {
      if (const auto segment = journal::segment_in_name(file))
        found[{segment->process, segment->pid}].emplace(segment->number, file);
    }
    for (auto& [process, segments] : found) {
      processes_.try_emplace(process.first, process.second, job_start_, request_.settings.cost_percent == 0)
          .first->second.list(std::move(segments), job_has_ended);
    }
  }

  bool take_news(WatchedProcess& process) {
    WatchedProcess::News news;
    or_warn([&] { news = process.read_new_segments(); });
    for (const std::string& warning : news.warnings) warn_once(warning);
    if (!news.stuck.empty()) or_warn([&] { reports_.add_stuck(last_seconds(process), news.stuck); });
    for (const Run& segment : news.ended) or_warn([&] { reports_.add_ends(segment); });
    return !news.stuck.empty() || !news.ended.empty();
  }

  /// With the other processes up to this moment, because they may be what it waits for.
  [[nodiscard]] Run last_seconds(const WatchedProcess& stuck) const {
    std::vector<fs::path> paths;
    for (const WatchedProcess& process : std::views::values(processes_)) {
      if (&process != &stuck && process.has_ended()) continue;
      std::ranges::copy(process.newest(kBytesBeforeHang, &process == &stuck ? stuck.counted() : INT64_MAX),
                        std::back_inserter(paths));
    }
    return read_journal_paths(std::move(paths), job_start_);
  }

  void judge_steps() {
    const WatchClock::time_point start = WatchClock::now();
    for (WatchedProcess& process : std::views::values(processes_)) {
      if (!process.has_unjudged_steps()) continue;
      or_warn([&] {
        const auto [stretch, slow_steps] = process.judge_steps(request_.options);
        for (const SlowStep& slow : slow_steps) reports_.add_slow(stretch, slow);
      });
    }
    next_judging_ = WatchClock::now() + kRestFactor * (WatchClock::now() - start);
  }

  void forget_ended_processes(std::size_t most) {
    for (const auto& [name, process] : processes_) {
      if (process.has_ended() && !process.has_unjudged_steps() && std::ranges::count(ended_, name) == 0)
        ended_.push_back(name);
    }
    for (; ended_.size() > most; ended_.pop_front()) {
      auto process = processes_.extract(ended_.front());
      process.mapped().remove_old_segments(0);
      const JobTotals totals = process.mapped().metrics().totals;
      forgotten_[totals.rank].merge(totals);
    }
  }

  [[nodiscard]] std::vector<RankMetrics> metrics_by_rank() const {
    std::map<std::optional<std::int64_t>, RankMetrics> ranks;
    for (const auto& [rank, totals] : forgotten_) ranks[rank].totals = totals;
    for (const WatchedProcess& process : std::views::values(processes_)) {
      if (process.counted() == kNone) continue;
      const RankMetrics own = process.metrics();
      RankMetrics& rank = ranks[own.totals.rank];
      rank.totals.merge(own.totals);
      rank.is_stuck = rank.is_stuck || own.is_stuck;
      rank.traced_until_unix_ns = std::max(rank.traced_until_unix_ns, own.traced_until_unix_ns);
      if (!own.recent_step_ns.empty() && (rank.recent_step_ns.empty() || !process.has_ended()))
        rank.recent_step_ns = own.recent_step_ns;
    }
    if (ranks.empty()) ranks.try_emplace(place_ ? std::optional(place_->rank) : std::nullopt);
    for (auto& [number, rank] : ranks) {
      rank.totals.rank = number;
      rank.totals.watched_ns = std::chrono::nanoseconds(WatchClock::now() - start_).count();
    }
    return transformed(ranks, [](const auto& entry) { return entry.second; });
  }

  const WatchRequest& request_;
  const fs::path journal_, metrics_;
  const std::int64_t kept_segments_;
  const std::optional<journal::JobPlace> place_ = journal::find_job_place(journal::reported_variables());
  const journal::Time job_start_ = journal::time_in_name(journal_files(journal_).at(0)).value_or(journal::now());
  const WatchClock::time_point start_ = WatchClock::now();
  WatchClock::time_point next_judging_, next_totals_;
  WatchReports reports_;
  std::map<std::string, WatchedProcess> processes_;
  std::deque<std::string> ended_;
  std::map<std::optional<std::int64_t>, JobTotals> forgotten_;  ///< By rank.
  std::set<std::string> warned_;
};

/// ".rank3" where a launcher has started one supervisor for each rank.
std::string own_infix() {
  const auto place = journal::find_job_place(journal::reported_variables());
  return place && place->world_size != 1 ? fmt::format(".rank{}", place->rank) : "";
}

void prepare_folder(const fs::path& folder, const fs::path& stem) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  if (fs::exists(stem.string() + ".journal", error))
    throw InputError(fmt::format("{} holds another job's record; name a new folder, or remove it", folder.string()));
}

ChildEnd wait_and_review(Supervisor& supervisor, const Child& child, Watcher& watcher) {
  const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
  const itimerspec once{.it_value = {.tv_nsec = kReviewPeriodNs}};
  std::optional<ChildEnd> end;
  while (!end) {
    timerfd_settime(timer, 0, &once, nullptr);
    end = supervisor.wait(child, timer);
    watcher.review(end.has_value());
  }
  close(timer);
  return *end;
}

}  // namespace

WatchOutcome run_watched(const WatchRequest& request) {
  const ChildSpec spec = injected(request.command);
  const std::string infix = own_infix();
  const fs::path stem = request.folder / ("watch" + infix);
  prepare_folder(request.folder, stem);
  journal::CaptureSettings settings = request.settings;
  settings.segment_ns = std::min(kLongestSegmentNs, request.keep_ns / kLeastSegments);
  const std::int64_t kept_segments = (request.keep_ns + settings.segment_ns - 1) / settings.segment_ns + 1;
  settings.most_segments = kept_segments + kSpareSegments;

  Supervisor supervisor;
  JournalFolder journal(stem, request.context);
  Watcher watcher(request, journal.path(), infix, kept_segments);
  const Child child = journal.start(supervisor, spec, settings);
  journal.keep();
  std::signal(SIGPIPE, SIG_IGN);  // The reader of standard error may be gone long before the job.
  watcher.review(false);
  const ChildEnd end = wait_and_review(supervisor, child, watcher);
  journal.count_time(end);
  journal.end_repetition(0, end);
  watcher.or_warn([&] { journal.close(); });
  return {end.status, watcher.totals()};
}

}  // namespace gpuwork
