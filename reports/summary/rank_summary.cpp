#include "reports/summary/rank_summary.hpp"

#include <algorithm>
#include <future>

#include "reports/model/merge.hpp"
#include "reports/model/table.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

void keep_operations(Timeline& timeline, const auto& keep) {
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(timeline.operations); ++row) {
    if (keep(row)) rows.push_back(row);
  }
  select_rows(timeline.operations, rows);
}

double step_compute_ns(const StepSummary& steps) {
  double ns = 0;
  for (const StepKernel& kernel : steps.kernels) {
    if (!is_communication({.kind = WorkKind::kernel, .name = kernel.name})) ns += kernel.total_ns.median;
  }
  return ns;
}

/// All the work that the meter has is the rank's.
RankSummary summarize_rank(std::int64_t rank, const Meter& meter, const std::vector<DeviceSummary>& devices,
                           const AnalysisOptions& options, const Effort& effort) {
  const Run& run = meter.run();
  const auto no_ranges = std::async(std::launch::deferred, [] { return std::vector<RangeSummary>(); }).share();
  RunExplanation explanation = explain_run(meter, {devices, no_ranges, {}}, options, effort);
  RankSummary summary{.rank = rank,
                      .host = std::ranges::find(run.processes, rank, &Process::rank)->host,
                      .complete = run.complete(),
                      .bottleneck = std::move(explanation.bottleneck),
                      .steps = std::move(explanation.steps),
                      .findings = std::move(explanation.findings),
                      .replay = std::move(explanation.replay)};
  if (summary.steps) {
    summary.step_compute_ns = step_compute_ns(*summary.steps);
    summary.steps->kernels = std::vector<StepKernel>();
  }
  for (Finding& finding : summary.findings) finding.operations = std::vector<Index>();
  return summary;
}

Run outline_of(Run run) {
  Timeline& timeline = run.timeline;
  Operations& operations = timeline.operations;
  const std::vector<bool> communicates = transformed(timeline.works, is_communication);
  std::vector<Index> last_own_work(run.processes.size(), kNone);
  for (Index row = 0; row < std::ssize(operations); ++row) {
    Index& last = last_own_work[timeline.stream_of(row).process];
    if (!communicates[operations.work[row]] && (last == kNone || operations.end_ns(row) > operations.end_ns(last)))
      last = row;
  }
  keep_operations(timeline, [&](Index row) {
    return communicates[operations.work[row]] || row == last_own_work[timeline.stream_of(row).process];
  });
  std::vector<Work> works;
  std::vector<Index> moved_to(timeline.works.size(), kNone);
  for (const Index work : operations.work) {
    if (moved_to[work] != kNone) continue;
    moved_to[work] = static_cast<Index>(works.size());
    works.push_back(std::move(timeline.works[work]));
  }
  timeline.works = std::move(works);
  repoint(operations.work, moved_to);
  for (auto* column : {&operations.call, &operations.range, &operations.stack}) std::ranges::fill(*column, kNone);
  const auto release = []<class... Part>(Part&... parts) { ((parts = Part()), ...); };
  release(timeline.calls, timeline.ranges, timeline.waits, timeline.coefficients, timeline.allocations,
          timeline.overheads, timeline.telemetry, timeline.live_samples, timeline.frames, timeline.stacks,
          timeline.host_samples, run.counters, run.sampled_code);
  return run;
}

}  // namespace

InputSummary summarize_input(Run run, const AnalysisOptions& options, const Effort& effort) {
  const AnalysisOptions chosen = with_stored_defaults(options, run);
  const Meter meter(run);
  InputSummary input{.devices = summarize_devices(meter), .kernels = summarize_kernels(run)};
  for (const std::int64_t rank : ranks_in(run)) {
    const auto is_its = [&](const Stream& stream) { return run.processes[stream.process].rank == rank; };
    if (std::ranges::all_of(run.timeline.streams, is_its)) {
      input.ranks.push_back(summarize_rank(rank, meter, input.devices, chosen, effort));
      continue;
    }
    Run own = run;
    keep_operations(own.timeline, [&](Index row) { return is_its(run.timeline.stream_of(row)); });
    const Meter own_meter(own);
    input.ranks.push_back(summarize_rank(rank, own_meter, summarize_devices(own_meter), chosen, effort));
  }
  input.outline = outline_of(std::move(run));
  return input;
}

}  // namespace gpuwork
