#include "reports/present/watch_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/date.hpp"
#include "reports/base/join.hpp"
#include "reports/base/kernel_name.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/present/explanation_tables.hpp"
#include "reports/present/line_words.hpp"
#include "reports/present/run_heading.hpp"
#include "reports/present/timeline_tables.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kBriefHangs = 2, kMostNamedThreads = 4, kMostNamedGrowths = 2;
/// A cause of a slow step is named if it makes up this much of the excess.
constexpr double kTellingShare = 0.15;

std::string work_words(WorkKind kind, const std::string& name) {
  if (kind == WorkKind::kernel) return "kernel " + short_kernel_name(name);
  return kind == WorkKind::graph ? "a graph" : fmt::format("a {}", name_of(kind));
}

std::string at_line(const LineWords& words, const std::optional<CodeLine>& line) {
  return line ? (line->is_exact() ? " at " : " in ") + words.name(*line) : "";
}

std::string thread_text(const LineWords& words, const StuckSummary& stuck) {
  std::vector<std::string> threads;
  for (std::size_t i = 0; i < stuck.hang.threads.size() && threads.size() < kMostNamedThreads; ++i) {
    const HangThread& thread = stuck.hang.threads[i];
    threads.push_back(fmt::format("{} {} is {}{}", i == 0 ? "Thread" : "thread", thread.id,
                                  thread.call.empty() ? "outside CUDA" : "in " + thread.call,
                                  at_line(words, stuck.thread_places[i])));
  }
  if (const auto more = std::ssize(stuck.hang.threads) - std::ssize(threads); more > 0)
    threads.push_back(fmt::format("the report has {} more", more));
  return threads.empty() ? "" : " " + join(threads, "; ") + ".";
}

std::string queue_text(const Run& run, const Hang& hang) {
  std::string text = hang.behind == 0 ? " Nothing is queued behind it."
                                      : fmt::format(" Behind it: {}, first {}.", counted(hang.behind, "operation"),
                                                    short_kernel_name(hang.next));
  if (hang.waits_for_stream) text += fmt::format(" It waits for the work on stream {}.", *hang.waits_for_stream);
  if (!hang.is_certain() && hang.behind > 0)
    text += " The queue still moved when it was seen, so the work that hangs may be one of those.";
  if (has_cost_limit(run)) text += " Under --cost, it may itself wait behind work that was not traced.";
  return text;
}

std::string growth_text(const LineWords& words, const WorkGrowth& work) {
  const std::string name = work.kind == WorkKind::kernel  ? work_words(work.kind, work.name)
                           : work.kind == WorkKind::graph ? "graphs"
                                                          : work.name;
  const std::string start = fmt::format("{}{} took {}", name, at_line(words, work.where), format_ns(work.slow.ns));
  if (work.usual.count == 0) return start + ", and does not run in the usual step";
  if (work.slow.count == work.usual.count) return fmt::format("{}, against {}", start, format_ns(work.usual.ns));
  return fmt::format("{} in {}, against {} in {}", start, counted(work.slow.count, "run"), format_ns(work.usual.ns),
                     format_count(work.usual.count));
}

std::string idle_growth_text(const LineWords& words, const SlowStepSummary& slow) {
  std::string text =
      fmt::format("the GPU was idle for {}, against {}", format_ns(slow.idle_ns), format_ns(slow.usual_idle_ns));
  if (!slow.gap) return text;
  const std::string origin = words.describe(slow.gap->origin);
  return fmt::format("{} (the longest gap is {}: {}{})", text, format_ns(slow.gap->time.length()),
                     idle_cause_words(slow.gap->cause), origin.empty() ? "" : ", " + origin);
}

Facts whole_job_facts(const Run& run, const JobTotals& totals) {
  const auto part = [](std::int64_t count, const std::string& text) { return count > 0 ? text : ""; };
  const auto list = [](std::vector<std::string> parts) {
    std::erase(parts, "");
    return join(parts, ", ");
  };
  const std::array split{std::pair("compute", totals.compute_ns), std::pair("overlap", totals.overlap_ns),
                         std::pair("transfer", totals.transfer_ns), std::pair("idle", totals.idle_ns)};
  double span = 0;
  for (const auto& [name, ns] : split) span += static_cast<double>(ns);
  std::vector<std::string> shares;
  shares.reserve(split.size());
  for (const auto& [name, ns] : split)
    shares.push_back(ns > 0 ? fmt::format("{} {}", name, format_percent(static_cast<double>(ns) / span)) : "");
  return {
      "The whole job",
      {{"Whole job", fmt::format("totals up to {} after its start; all else is of its last {}",
                                 format_ns(totals.watched_ns), has_cost_limit(run) ? "traced work" : "seconds")},
       {"Traced", has_cost_limit(run) ? "only in part, under --cost; the totals leave out the other time" : ""},
       {"Work", list({part(totals.kernel_count, counted(totals.kernel_count, "kernel")),
                      part(totals.graph_count, counted(totals.graph_count, "whole graph")),
                      part(totals.copy_count, fmt::format("{} copied", format_bytes(totals.copy_bytes)))})},
       {"GPU time", span > 0 ? fmt::format("{} traced: {}", format_duration(span), list(shares)) : ""},
       {"Steps", totals.step_count == 0
                     ? ""
                     : fmt::format("{} timed, of {} on average; {} slow{}", format_count(totals.step_count),
                                   format_ns(totals.step_ns / totals.step_count), format_count(totals.slow_step_count),
                                   part(totals.slow_step_count, " (see the folder's slow-*.json)"))},
       {"Stuck", part(totals.stuck_count, counted(totals.stuck_count, "time"))},
       {"Loss", totals.loss.empty() ? "" : describe_loss(totals.loss)}}};
}

Table whole_job_kernels(const JobTotals& totals) {
  using enum ColumnKind;
  Table table{.title = "Kernels of the whole job",
              .columns = {{"Kernel", kernel, "name"},
                          {"Count", number, "count"},
                          {"Total", number, "total_ns"},
                          {"Share", share, "share"}},
              .key = "whole-job-kernels"};
  double all = 0;
  for (const auto& [kernel_name, sum] : totals.kernels) all += static_cast<double>(sum.total_ns);
  for (const auto& [kernel_name, sum] : largest_first(totals.kernels)) {
    if (sum.scaled) table.note = kScaledKernelsNote;
    table.rows.push_back({{kernel_name.empty() ? "(others)" : kernel_name},
                          count_cell(sum.count),
                          duration_cell(sum.total_ns),
                          percent_cell(static_cast<double>(sum.total_ns) / std::max(all, 1.0))});
  }
  return table;
}

}  // namespace

std::string stuck_text(const Run& run, const StuckSummary& stuck) {
  const Hang& hang = stuck.hang;
  const LineWords words(run.timeline);
  const std::string line = at_line(words, stuck.where);
  const std::string work = fmt::format(
      "{}{} on stream {} of {}{}", work_words(hang.kind, hang.name), hang.in_graph ? " in a graph" : "", hang.stream,
      stuck.rank ? fmt::format("rank {}", *stuck.rank) : fmt::format("process {}", stuck.pid),
      line.empty() ? "" : fmt::format(", {}{},", hang.kind == WorkKind::graph ? "replayed" : "launched", line));
  if (hang.ended_ns) {
    return fmt::format("No longer stuck: {} has ended, after an estimated {} to {}.", work,
                       format_ns(hang.seen_ns - hang.since_ns), format_ns(*hang.ended_ns - hang.since_ns));
  }
  return fmt::format("Stuck: {} had not ended after {}{}.{}{}", work, format_ns(hang.noticed_ns - hang.since_ns),
                     run.start_unix_ns ? ", since " + format_date(*run.start_unix_ns + hang.since_ns) : "",
                     queue_text(run, hang), thread_text(words, stuck));
}

void add_stuck_work(Document& document, const Run& run, const std::vector<StuckSummary>& stuck) {
  const std::size_t most = document.at_most(kBriefHangs);
  Prose prose;
  for (const StuckSummary& each : std::span(stuck).first(std::min(most, stuck.size())))
    prose.sentences.push_back({stuck_text(run, each), each.hang.ended_ns ? Tone::warning : Tone::bad});
  if (stuck.size() > most) prose.sentences.push_back({fmt::format("--all lists {} more.", stuck.size() - most)});
  if (std::ranges::any_of(stuck, [](const StuckSummary& each) { return each.hang.ended_ns.has_value(); }))
    prose.sentences.push_back({"Where the figures below hold such work, it has the longer of its estimated times."});
  document.add(Topic::verdict, std::move(prose));
}

std::string slow_step_text(const Run& run, const SlowStepSummary& slow) {
  const LineWords words(run.timeline);
  const double telling = kTellingShare * static_cast<double>(slow.time.length() - slow.usual_ns);
  std::vector<std::pair<Ns, std::string>> causes{{slow.idle_ns - slow.usual_idle_ns, idle_growth_text(words, slow)}};
  for (const WorkGrowth& work : std::span(slow.work).first(std::min(kMostNamedGrowths, slow.work.size())))
    causes.emplace_back(work.slow.ns - work.usual.ns, growth_text(words, work));
  std::erase_if(causes, [&](const auto& cause) { return static_cast<double>(cause.first) < telling; });
  std::ranges::sort(causes, std::greater<>());
  return fmt::format("Slow step{}: it took {}, and a usual one {}. {}.",
                     slow.rank ? fmt::format(" on rank {}", *slow.rank) : "", format_ns(slow.time.length()),
                     format_ns(slow.usual_ns),
                     causes.empty() ? "No single kernel stands out"
                                    : "In it, " + join(transformed(causes, &std::pair<Ns, std::string>::second), "; "));
}

void add_whole_job(Document& document, const Run& run, const std::optional<JobTotals>& totals) {
  if (!totals) return;
  document.add(Topic::figures, whole_job_facts(run, *totals));
  document.add(Topic::kernels, whole_job_kernels(*totals), Depth::full);
}

}  // namespace gpuwork
