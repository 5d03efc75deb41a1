#include "reports/gate/compared_sides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/gate/measurement_list.hpp"
#include "reports/gate/step_measurements.hpp"

namespace gpuwork {
namespace {

constexpr double kStepsForPercentile = 20;

/// From so many guessed steps on, one more or less may be the guess's doing, and the totals are compared.
constexpr double kStepsToMissOne = 20;

/// Of the repetitions that finished.
Steps finished_steps(const Run& run, const AnalysisOptions& options) {
  Steps steps = find_steps(run, options);
  const std::vector<bool> unfinished = unfinished_repetitions(run);
  const auto is_unfinished = [&](const auto& each) { return unfinished[run.processes[each.process].repetition]; };
  std::erase_if(steps.steps, is_unfinished);
  std::erase_if(steps.times, is_unfinished);
  return steps;
}

/// In each process, warm-up included.
std::vector<double> step_counts(const Steps& steps) {
  return transformed(steps.times, [](const LoopTimes& loop) { return static_cast<double>(loop.whole_rounds); });
}

bool as_many(const Steps& base, const Steps& changed) {
  const auto [fewer, more] = std::minmax({median_of(step_counts(base)), median_of(step_counts(changed))});
  const bool guessed = base.source == "sequence" && changed.source == "sequence";
  return more == fewer || (guessed && more - fewer <= 1 && more >= kStepsToMissOne);
}

/// A loop that was found in the launches may be another loop on the other side: of layers, say, and not of steps.
bool are_the_same_loop(const Steps& base, const Steps& changed, bool per_step) {
  if (base.steps.empty() || changed.steps.empty()) return false;
  if (per_step || (base.source != "sequence" && changed.source != "sequence")) return true;
  if (base.of_one_kernel || changed.of_one_kernel) return false;
  const auto middle_size = [](const Steps& steps) { return steps.steps[steps.steps.size() / 2].operations.size(); };
  const auto [fewer, more] = std::minmax({middle_size(base), middle_size(changed)});
  return (base.of_a_model && changed.of_a_model) || as_many(base, changed) || 4 * more <= 5 * fewer;
}

void note_unfinished(const char* side, const Run& run, std::vector<std::string>& notes) {
  if (const auto count = std::ranges::count(unfinished_repetitions(run), true); count > 0) {
    notes.push_back(fmt::format("{} of the {} side's {} did not finish, and {} left out.", count, side,
                                counted(std::ssize(run.repetitions), "run"), count == 1 ? "is" : "are"));
  }
}

/// The whole program's wall time holds whatever any filter left out. Between chosen kernels lie the others.
void drop_unfiltered_times(std::vector<Measurement>& measurements, bool of_kernels) {
  for (Measurement& measurement : measurements) {
    for (RepetitionFigures& figures : measurement.repetitions) {
      if (of_kernels || figures.metrics.contains(metric::kSpan)) figures.metrics.erase(metric::kWall);
      if (of_kernels) figures.metrics.erase(metric::kSpan);
    }
  }
}

bool is_recording(const Run& run) { return run.benchmarks.empty() && run.timeline.operations.size() > 0; }

}  // namespace

MeasuredSides measure_sides(const Run& base, const Run& changed, const AnalysisOptions& options, bool per_step) {
  const AnalysisOptions of_base = with_stored_defaults(options, base), of_new = with_stored_defaults(options, changed);
  const bool recorded = is_recording(base) && is_recording(changed);
  Steps base_steps = recorded ? finished_steps(base, of_base) : Steps();
  Steps new_steps = recorded ? finished_steps(changed, of_new) : Steps();
  const bool by_steps = are_the_same_loop(base_steps, new_steps, per_step);
  const bool marked = base_steps.source != "sequence" || new_steps.source != "sequence";
  const bool unequal = by_steps && !as_many(base_steps, new_steps);
  const bool filtered = !of_base.filter.empty() || !of_new.filter.empty();

  MeasuredSides sides;
  StepRows rows{.startup = base.source == "record" && changed.source == "record" && !filtered &&
                           !is_part_of_watched_job(base) && !is_part_of_watched_job(changed)};
  if (by_steps) {
    const double base_count = median_of(step_counts(base_steps)), new_count = median_of(step_counts(new_steps));
    rows.percentile = std::min(base_count, new_count) >= kStepsForPercentile;
    const std::string counts =
        fmt::format("{} and {} steps", format_count(std::llround(base_count)), format_count(std::llround(new_count)));
    if (marked || unequal) {
      rows.equal_steps = std::min(base_count, new_count);
      sides.notes.push_back(fmt::format("Ranges and kernels are of the median step; the runs have {}.", counts));
    }
    if (unequal && !per_step) {
      (marked ? sides.unless_run_holds : sides.obstacle) =
          fmt::format("the runs have {}, {}; give --per-step if only the step counts", counts,
                      marked ? "and are slower even at an equal number" : "so they did not do the same work");
    }
  } else if (per_step) {
    sides.notes.emplace_back("--per-step has no effect, because a side has no steps.");
  }
  const auto measure = [&](const Run& run, const Steps& steps, const RunFilter& filter) {
    std::vector<Measurement> measurements =
        rows.equal_steps ? std::vector<Measurement>() : measurements_of(run, filter);
    if (by_steps) std::ranges::move(step_measurements(run, steps, rows), std::back_inserter(measurements));
    if (run.benchmarks.empty() && filtered) {
      drop_unfiltered_times(measurements, !of_base.filter.kernels.empty() || !of_new.filter.kernels.empty());
    }
    for (Measurement& each : measurements) {
      each.gated =
          !each.restates || (each.name != kStartupRow && (each.name != kEqualStepsRow || !(unequal || per_step)));
    }
    return measurements;
  };
  sides.base = measure(base, base_steps, of_base.filter);
  sides.changed = measure(changed, new_steps, of_new.filter);
  if (by_steps) {
    sides.base_steps = std::move(base_steps);
    sides.new_steps = std::move(new_steps);
  }
  note_unfinished("base", base, sides.notes);
  note_unfinished("new", changed, sides.notes);
  return sides;
}

}  // namespace gpuwork
