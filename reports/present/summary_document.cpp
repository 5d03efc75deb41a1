// A run's summary, in the order of reading.
#include "reports/journal/loss.hpp"
#include "reports/present/charts.hpp"
#include "reports/present/collective_tables.hpp"
#include "reports/present/documents.hpp"
#include "reports/present/flame_graph.hpp"
#include "reports/present/live_tables.hpp"
#include "reports/present/source_tables.hpp"
#include "reports/present/summary_parts.hpp"
#include "reports/present/summary_tables.hpp"
#include "reports/present/watch_text.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kRecordingRows = 8, kRowsBesideLines = 5, kBenchmarkRows = 15;

/// The table of lines shares the screen with that of the kernels.
std::size_t default_rows(const Summary& summary) {
  if (!summary.benchmarks.empty()) return kBenchmarkRows;
  return summary.explanation.lines.rows.empty() ? kRecordingRows : kRowsBesideLines;
}

/// From the first steady phase to the last.
std::optional<Interval> steady_view(const std::vector<RunPhase>& phases) {
  std::optional<Interval> view;
  for (const RunPhase& phase : phases) {
    if (phase.kind == PhaseKind::steady) view = hull(view.value_or(phase.time), phase.time);
  }
  return view;
}

/// While work hangs, the timeline shows an idle GPU that is none.
bool gives_advice(const Document& document, const Run& run) {
  return document.depth == Depth::full || !run.loss.contains(loss::kStuckWork);
}

void add_recording(Document& document, const Run& run, const Summary& summary, std::size_t most_rows) {
  if (gives_advice(document, run)) add_findings(document, run, summary, most_rows);
  if (summary.devices.empty()) document.add(Topic::verdict, Prose{{{"This run holds no GPU work."}}});
  add_source(document, run, summary, most_rows);
  add_recording_tables(document, run, summary, most_rows);
  add_live_counters(document, run, summary, most_rows);
  if (document.depth != Depth::brief || !run.counters.empty()) add_roofline(document, run, summary, most_rows);
}

/// The timeline holds only some of the iterations, so its totals would mislead.
void add_bench(Document& document, const Run& run, const Summary& summary, std::size_t most_rows) {
  const bool overview = run.source == "bench" && summary.benchmarks.size() > most_rows;
  if (overview) {
    add_benchmark_overview(document, run, summary);
  } else {
    add_benchmarks(document, run, summary);
    document.add(Topic::more, summary_table("benchmark-time", run, summary));
    document.add(Topic::more, summary_table("sweeps", run, summary));
    add_findings(document, run, summary, most_rows);
  }
  add_source(document, run, summary, most_rows);
  if (!overview || !run.counters.empty()) add_roofline(document, run, summary, most_rows);
}

}  // namespace

Document document_of(const Run& run, const Summary& summary, Depth depth, std::optional<std::size_t> most_rows) {
  Document document{.depth = depth};
  document.add(Topic::verdict, missed_collective_prose(summary.collectives));
  add_stuck_work(document, run, summary.stuck);
  if (summary.slow_step) document.add(Topic::verdict, Prose{{{slow_step_text(run, *summary.slow_step), Tone::bad}}});
  if (gives_advice(document, run)) add_opening(document, run, summary);
  document.add(Topic::verdict, collective_prose(summary));
  add_run_heading(document, run, summary);
  if (depth == Depth::appendix) {
    add_machine(document, run);
    add_run_charts(document, run, summary);
    document.add(
        Topic::timeline,
        Timelines{.runs = {&run}, .first_view = steady_view(summary.explanation.phases), .code = summary.options.code});
    add_flame_graph(document, run, summary);
  }
  (summary.benchmarks.empty() ? add_recording : add_bench)(document, run, summary,
                                                           document.at_most(most_rows.value_or(default_rows(summary))));
  add_whole_job(document, run, summary.whole_job);
  add_qualification(document, run, summary);
  if (depth == Depth::appendix) add_remaining_tables(document, run, summary);
  return document;
}

}  // namespace gpuwork
