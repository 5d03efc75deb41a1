#include "reports/summary/summary.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "reports/explain/explain.hpp"
#include "reports/summary/live_summary.hpp"

namespace gpuwork {
namespace {

std::optional<Ns> median_wall_ns(const Run& run) {
  std::vector<double> walls;
  for (const Repetition& repetition : run.repetitions) {
    if (repetition.wall_ns) walls.push_back(static_cast<double>(*repetition.wall_ns));
  }
  if (walls.empty()) return std::nullopt;
  return std::llround(median_of(std::move(walls)));
}

std::map<std::string, std::vector<std::string>> loaded_versions(const Run& run) {
  std::map<std::string, std::vector<std::string>> versions;
  for (const Process& process : run.processes) {
    for (const auto& [library, version] : process.versions) {
      std::vector<std::string>& seen = versions[library];
      if (std::ranges::find(seen, version) == seen.end()) seen.push_back(version);
    }
  }
  return versions;
}

TimeSet steady_times(const std::vector<RunPhase>& phases) {
  std::vector<Interval> times;
  for (const RunPhase& phase : phases) {
    if (phase.kind == PhaseKind::steady) times.push_back(phase.time);
  }
  return TimeSet(phases.empty() ? std::vector{kAllTime} : std::move(times));
}

}  // namespace

Summary summarize(const Run& run, const AnalysisOptions& options) {
  const AnalysisOptions chosen = with_stored_defaults(options, run);
  const Meter meter(run);
  const auto ranges = std::async([&] { return summarize_ranges(meter, chosen.filter); }).share();
  Summary summary{.options = chosen,
                  .complete = run.complete(),
                  .loss = run.loss,
                  .warnings = run.warnings,
                  .repetitions = std::ssize(run.repetitions),
                  .wall_ns = median_wall_ns(run),
                  .clocks = find_clock_agreement(run),
                  .versions = loaded_versions(run),
                  .stuck = summarize_hangs(run, chosen.code),
                  .whole_job = merged_totals(run.whole_job),
                  .devices = summarize_devices(meter),
                  .kernels = summarize_kernels(run),
                  .memory = find_memory_peaks(run),
                  .calls = summarize_calls(run.timeline),
                  .failed_calls = find_failed_calls(run.timeline),
                  .overheads = summarize_overheads(run.timeline),
                  .threads = summarize_threads(run)};
  summary.benchmarks = summarize_benchmarks(run);
  summary.qualification = qualify(run, summary.benchmarks, chosen.code);
  summary.source_lines = find_source_lines(run, chosen.code);
  summary.explanation = explain_run(meter, {summary.devices, ranges, summary.benchmarks}, chosen);
  summary.slow_step = summarize_slow_step(run, summary.explanation.gaps, chosen.code);
  summary.collectives = match_rank_collectives(extract_collectives(run));
  summary.ranges = ranges.get();
  summary.steady_conditions = find_conditions(run, steady_times(summary.explanation.phases));
  add_live_use(meter, summary);
  return summary;
}

}  // namespace gpuwork
