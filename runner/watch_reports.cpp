#include "runner/watch_reports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/terminal_text.hpp"
#include "reports/formats/load.hpp"
#include "reports/journal/fragments.hpp"
#include "reports/model/filter.hpp"
#include "reports/present/watch_text.hpp"
#include "reports/summary/report_writer.hpp"

namespace gpuwork {
namespace {

namespace fs = std::filesystem;

/// The latest hangs are kept, and the slowest steps.
constexpr std::size_t kMostStuckReports = 10, kMostSlowReports = 10;
constexpr std::size_t kMostOperationsBeforeHang = 50'000;

void announce(const std::string& text, const fs::path& report) {
  const std::string line = terminal_text(fmt::format("{} Report: {}", text, report.string()));
  std::fprintf(stderr, "gpuwork: %s\n", line.c_str());
}

void remove_report(const fs::path& path) {
  std::error_code gone;
  fs::remove(path, gone);
}

bool is_among(const std::vector<HangKey>& keys, const Run& run, const Hang& hang) {
  return std::ranges::count(keys, key_of(run, hang)) > 0;
}

}  // namespace

fs::path WatchReports::next_path(std::string_view kind, std::int64_t& count) const {
  return folder_ / fmt::format("{}-{}{}.json", kind, ++count, infix_);
}

void WatchReports::add_stuck(Run run, const std::vector<HangKey>& news) {
  journal::add_fragment(run, context_, 0);
  const fs::path path = next_path("stuck", stuck_count_);
  std::vector<StuckSummary> hangs = summarize_hangs(run, options_.code);
  std::erase_if(hangs, [&](const StuckSummary& each) { return !is_among(news, run, each.hang); });
  for (StuckSummary& each : hangs) {
    each.hang.ended_ns.reset();  // That gets a line of its own.
    if (!each.hang.waits_for_stream || &each == &hangs.front()) announce(stuck_text(run, each), path);
  }
  if (const Operations& operations = run.timeline.operations; operations.size() > kMostOperationsBeforeHang) {
    AnalysisOptions cut;
    cut.filter.from_ns = std::max<Ns>(operations.start_ns[operations.size() - kMostOperationsBeforeHang], 0);
    TraceEnds ends = run.timeline.trace_ends;  // Only the start is cut off.
    filter_run(run, cut.filter);
    run.timeline.trace_ends = std::move(ends);
    run.settings.merge(settings_of(cut));
  }
  stuck_.push_back({path, news});
  for (; stuck_.size() > kMostStuckReports; stuck_.pop_front()) remove_report(stuck_.front().path);
  write_report(run, summarize(run), path);
}

void WatchReports::add_ends(const Run& segment) {
  for (const Hang& ended : segment.hangs) {
    const auto kept =
        std::ranges::find_if(stuck_, [&](const auto& each) { return is_among(each.hangs, segment, ended); });
    if (!ended.ended_ns || kept == stuck_.end()) continue;
    Run run = load_run(kept->path);
    for (Hang& hang : run.hangs) {
      if (key_of(run, hang) == key_of(segment, ended)) hang.ended_ns = hang.since_ns + *ended.ended_ns - ended.since_ns;
    }
    const Summary summary = summarize(run);
    for (const StuckSummary& each : summary.stuck) {
      if (key_of(run, each.hang) == key_of(segment, ended) && !each.hang.waits_for_stream)
        announce(stuck_text(run, each), kept->path);
    }
    write_report(run, summary, kept->path);
  }
}

void WatchReports::add_slow(const Run& stretch, const SlowStep& slow) {
  const Ns lost_ns = slow.time.length() - slow.usual.length();
  if (slow_.size() == kMostSlowReports) {
    if (lost_ns <= slow_.begin()->first) return;
    remove_report(slow_.extract(slow_.begin()).mapped());
  }
  Run run = report_of(stretch, slow);
  journal::add_fragment(run, context_, 0);
  run.settings.merge(settings_of(options_));
  const Summary summary = summarize(run);
  const fs::path path = next_path("slow", slow_count_);
  slow_.emplace(lost_ns, path);
  write_report(run, summary, path);
  if (summary.slow_step) announce(slow_step_text(run, *summary.slow_step), path);
}

}  // namespace gpuwork
