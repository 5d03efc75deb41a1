// A recording's steps, start-up and steady state in words.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/base/join.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/present/explanation_tables.hpp"
#include "reports/present/line_words.hpp"
#include "reports/present/steady_tables.hpp"
#include "reports/present/summary_parts.hpp"

namespace gpuwork {
namespace {

/// A smaller share of the time is not mentioned.
constexpr double kWorthMentioning = 0.02;
/// From this share of the tracer's on, tracing graphs whole is worth losing their kernels' names.
constexpr double kDistorting = 0.1;
/// The mean step is given if it differs this much from the median.
constexpr double kUnevenSteps = 0.1;
constexpr std::size_t kMostIdleCauses = 3;

constexpr std::array<const char*, kNames<StartupCause>.size()> kStartupWords = {"before the first CUDA call",
                                                                                "in the host's own code",
                                                                                "in loading modules",
                                                                                "in allocating memory",
                                                                                "in copies",
                                                                                "in tuning kernels",
                                                                                "in the first runs of the work"};

std::string step_sentence(const StepSummary& steps) {
  const StepFigure& wall = steps.metrics.at(metric::kWall);
  const auto untraced = static_cast<double>(steps.untraced_wall_ns.value_or(std::llround(wall.median)));
  const bool slowed = untraced < (1 - kWorthMentioning) * wall.median;
  const bool uneven = std::abs(wall.mean - wall.median) > kUnevenSteps * wall.median;
  const std::string where = steps.processes > 1 ? fmt::format(" in {} processes", steps.processes) : "";
  return fmt::format("A step takes {}{} ({}, from {}).{}",
                     slowed ? "about " + format_duration(untraced) + " untraced, " : "",
                     format_duration(wall.median) + (slowed ? " traced" : ""),
                     steps.count > 1 ? "median of " + format_count(steps.count) + where : "the only one",
                     steps.range.empty() ? "the repeating launches" : "the range " + steps.range,
                     uneven ? " Steps vary, and their mean is " + format_duration(wall.mean) + "." : "");
}

std::string loop_sentence(const StepSummary& steps) {
  std::vector<std::string> loops;
  const std::int64_t all = (steps.count + steps.left_out) / steps.processes;
  for (const OtherLoop& loop : steps.other_loops) {
    const std::int64_t each = (loop.rounds + all / 2) / all;
    loops.push_back(
        loop.place == LoopPlace::inside && each > 1
            ? fmt::format("about {} of {} in a step", counted(each, "round"), counted(loop.operations, "operation"))
            : fmt::format("{} of {} {} the steps", counted(loop.rounds, "round"),
                          loops.empty() ? counted(loop.operations, "operation") : format_count(loop.operations),
                          name_of(loop.place)));
  }
  return loops.empty() ? "" : fmt::format("Other loops: {}.", join(loops, "; "));
}

std::string startup_sentence(const Run& run, const std::vector<RunPhase>& phases) {
  TimesBy<PhaseKind> times;
  const RunPhase* longest = nullptr;
  for (const RunPhase& phase : phases) {
    times[phase.kind] += phase.time.length();
    if (phase.cause && (longest == nullptr || phase.time.length() > longest->time.length())) longest = &phase;
  }
  if (longest == nullptr ||
      static_cast<double>(times[PhaseKind::startup]) < kWorthMentioning * static_cast<double>(times.total()))
    return "";
  const auto parts = std::ranges::count(phases, PhaseKind::startup, &RunPhase::kind);
  // Another tool's trace may begin anywhere in the program.
  return fmt::format("{} is left out: {}{}, of which {} {}.", run.source == "record" ? "Start-up" : "Warm-up",
                     format_ns(times[PhaseKind::startup]), parts > 1 ? fmt::format(" in {} parts", parts) : "",
                     format_ns(longest->cause_ns.value_or(0)),
                     kStartupWords.at(static_cast<std::size_t>(longest->cause.value_or(StartupCause::host))));
}

/// Under `--cost`, all that was traced may be a start-up.
std::string stale_trace_sentence(const Run& run) {
  if (!has_cost_limit(run) || run.whole_job.empty() || run.timeline.windows.empty()) return "";
  const Ns traced_from = std::ranges::min(run.timeline.windows, {}, &Window::start_ns).start_ns;
  const Ns traced_until = std::ranges::max(run.timeline.windows, {}, &Window::end_ns).end_ns;
  const Ns watched = std::ranges::max(run.whole_job, {}, &JobTotals::watched_ns).watched_ns;
  if (watched - traced_until < traced_until - traced_from) return "";
  return fmt::format("Nothing was traced after the first {} of {}, so the job's later work may be unlike this.",
                     format_ns(traced_until), format_ns(watched));
}

std::string tracer_sentence(const TracerCost& tracer) {
  if (tracer.share < kWorthMentioning) return "";
  return fmt::format("Tracing takes about {:.0f}% of the time, by {} rates; the savings are without it.{}",
                     100 * tracer.share, tracer.measured ? "this machine's" : "assumed",
                     tracer.of_graph_nodes && tracer.share >= kDistorting
                         ? " Recording with `--graphs sample` or `--graphs graph` would be truer."
                         : "");
}

std::string idle_text(const SteadyState& steady) {
  TimeAccount all;
  for (const DeviceAccount& device : steady.devices) all.merge(device.account);
  std::vector<std::string> causes;
  for (IdleTimes& idle = all.idle_ns; causes.size() < kMostIdleCauses && idle.total() > 0; idle[idle.largest()] = 0) {
    const double share = static_cast<double>(idle[idle.largest()]) / static_cast<double>(all.span_ns);
    if (share < kWorthMentioning) break;
    causes.push_back(fmt::format("{} {}", idle_cause_words(idle.largest()), format_percent(share)));
  }
  return join(causes, ", ");
}

std::string gap_text(const Run& run, const SteadyState& steady) {
  if (steady.gaps.empty()) return "";
  const Gap& gap = steady.gaps.front();
  const std::string origin = LineWords(run.timeline).describe(gap.origin);
  return fmt::format("the longest is {}, at {}: {}{}", format_ns(gap.time.length()), format_ns(gap.time.start),
                     idle_cause_words(gap.cause), origin.empty() ? "" : ", " + origin);
}

std::string clock_text(const std::vector<Conditions>& gpus) {
  const auto slowest = std::ranges::min_element(
      gpus, {}, [](const Conditions& gpu) { return gpu.sm_clock_mhz ? gpu.sm_clock_mhz->median : HUGE_VAL; });
  if (slowest == gpus.end() || !slowest->sm_clock_mhz) return "";
  std::vector<std::string> parts{
      fmt::format("{:.0f} MHz{}", slowest->sm_clock_mhz->median, gpus.size() > 1 ? " on the slowest GPU" : "")};
  for (const auto& [reason, share] : slowest->throttled)
    parts.push_back(fmt::format("throttled for {} {}", reason, format_percent(share)));
  return join(parts, ", ");
}

}  // namespace

std::vector<std::string> step_sentences(const Run& run, const RunExplanation& explanation) {
  std::vector<std::string> sentences;
  if (explanation.steps && explanation.steady)
    sentences = {step_sentence(*explanation.steps), loop_sentence(*explanation.steps)};
  sentences.push_back(stale_trace_sentence(run));
  sentences.push_back(startup_sentence(run, explanation.phases));
  if (explanation.tracer) sentences.push_back(tracer_sentence(*explanation.tracer));
  return sentences;
}

Facts steady_facts(const Run& run, const Summary& summary) {
  const std::optional<SteadyState>& steady = summary.explanation.steady;
  if (!steady) return {};
  const std::string idle = idle_text(*steady);
  return {steady_title("Idle time and clocks", summary),
          {{"Idle", idle},
           {"Gaps", idle.empty() ? "" : gap_text(run, *steady)},
           {"Clock", clock_text(summary.steady_conditions)}}};
}

}  // namespace gpuwork
