#include "reports/measure/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "reports/base/error.hpp"
#include "reports/measure/stages.hpp"
#include "reports/measure/step_level.hpp"
#include "reports/measure/warm_up.hpp"
#include "reports/model/filter.hpp"
#include "reports/model/traced_stretches.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

constexpr std::string_view kProfilerStep = "ProfilerStep";
/// A kernel that is only launched again and again makes steps if it takes this long, and runs this often.
constexpr Ns kLoneKernelNs = 20'000;
constexpr Index kFewestLoneLaunches = 10;

/// The host's time in a step, and its part of the process's launches.
struct StepBounds {
  Interval host;
  Round launches;
};

/// For each process, the times of the ranges of that name; those that overlap are one.
std::vector<std::vector<Interval>> marked_times(const Run& run, std::string_view stem) {
  const Timeline& timeline = run.timeline;
  std::vector<bool> fits;
  fits.reserve(timeline.names.size());
  for (const std::string& name : timeline.names) fits.push_back(marks_step(name, stem));
  std::vector<std::vector<Interval>> times(run.processes.size());
  const Ranges& ranges = timeline.ranges;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (!fits[ranges.name[i]] || ranges.scope[i] == RangeScope::instant) continue;
    std::vector<Interval>& list = times[timeline.threads[ranges.thread[i]].process];
    // Times that were rounded to microseconds make neighbours overlap a little.
    if (!list.empty() && ranges.start_ns[i] + ranges.duration_ns[i] / 2 < list.back().end) {
      list.back().end = std::max(list.back().end, ranges.end_ns(i));
    } else {
      if (!list.empty()) list.back().end = std::min(list.back().end, ranges.start_ns[i]);
      list.push_back({ranges.start_ns[i], ranges.end_ns(i)});
    }
  }
  return times;
}

std::vector<StepBounds> bounds_from_marks(const LaunchSequence& sequence, const std::vector<Interval>& times) {
  const auto from = [&](Ns time) {
    return static_cast<Index>(std::ranges::lower_bound(sequence.times, time) - sequence.times.begin());
  };
  std::vector<StepBounds> bounds;
  for (const Interval time : times) {
    const Round inside{from(time.start), from(time.end)};
    if (!sequence.operations_of(inside.begin, inside.end).empty()) bounds.push_back({time, inside});
  }
  return bounds;
}

std::vector<StepBounds> bounds_from_rounds(const LaunchSequence& sequence, const std::vector<Round>& rounds) {
  std::vector<StepBounds> bounds;
  for (const Round round : rounds) {
    // The pause before a round's first launch belongs to it: that is where a loop fetches its input.
    const Ns start = sequence.times[bounds.empty() ? round.begin : round.begin - 1];
    if (!sequence.operations_of(round.begin, round.end).empty())
      bounds.push_back({{start, sequence.times[round.end - 1]}, round});
  }
  return bounds;
}

/// Half of a launch's weight is its share of the operations, and half its share of the kernels' time.
std::vector<float> weights_of(const Timeline& timeline, const LaunchSequence& sequence) {
  std::vector<float> weights(sequence.symbols.size());
  double all_ns = 1;
  for (Index i = 0; i < sequence.size(); ++i) {
    for (const Index operation : sequence.operations_of(i, i + 1)) {
      if (is_compute(timeline.work_of(operation)))
        weights[i] += static_cast<float>(timeline.operations.duration_ns[operation]);
    }
    all_ns += weights[i];
  }
  for (Index i = 0; i < sequence.size(); ++i) {
    const auto operations = static_cast<double>(sequence.operations_of(i, i + 1).size());
    weights[i] = static_cast<float>(weights[i] / all_ns + operations / static_cast<double>(sequence.operations.size()));
  }
  return weights;
}

/// The launches of the longest run of one kernel, if that is most of the sequence and the kernel is not short.
std::vector<Round> lone_kernel_rounds(const Timeline& timeline, const LaunchSequence& sequence) {
  Round longest;
  for (Round run; run.begin < sequence.size(); run.begin = run.end) {
    while (run.end < sequence.size() && sequence.symbols[run.end] == sequence.symbols[run.begin]) ++run.end;
    if (run.length() > longest.length() && (sequence.traits[run.begin] & trait::kComputes) != 0) longest = run;
  }
  if (longest.length() < kFewestLoneLaunches || 2 * longest.length() < sequence.size()) return {};
  const std::span<const Index> launches = sequence.operations_of(longest.begin, longest.end);
  if (timeline.operations.duration_ns[launches[launches.size() / 2]] < kLoneKernelNs) return {};
  std::vector<Round> rounds;
  for (Index i = longest.begin; i < longest.end; ++i) rounds.push_back({i, i + 1});
  return rounds;
}

OtherLoop describe_loop(const LaunchSequence& sequence, const Loop& loop, const Loop& steps) {
  LoopPlace place = LoopPlace::between;
  if (loop.overlap(steps) > 0.5) {
    place = loop.usual.length() < steps.usual.length() ? LoopPlace::inside : LoopPlace::around;
  } else if (loop.extent().end <= steps.extent().begin) {
    place = LoopPlace::before;
  } else if (loop.extent().begin >= steps.extent().end) {
    place = LoopPlace::after;
  }
  return {place, std::ssize(loop.rounds), std::ssize(sequence.operations_of(loop.usual.begin, loop.usual.end))};
}

Interval time_of_work(const Timeline& timeline, std::span<const Index> operations) {
  Interval time = timeline.operations.time(operations.front());
  for (const Index operation : operations) time = hull(time, timeline.operations.time(operation));
  return time;
}

/// Makes the steps of one process, one after another.
class StepMaker {
 public:
  StepMaker(const Timeline& timeline, const LaunchSequence& sequence)
      : timeline_(timeline), sequence_(sequence), unlaunched_(sequence.unlaunched) {}

  Step next(const StepBounds& bounds) {
    const std::span<const Index> launched = sequence_.operations_of(bounds.launches.begin, bounds.launches.end);
    const Interval work = time_of_work(timeline_, launched);
    Step step{.operations = {launched.begin(), launched.end()},
              .first_launch_ns = sequence_.times[bounds.launches.begin]};
    // While the GPU finishes what was launched before the step, or before the trace, the step has not begun.
    Ns earlier_end = kAllTime.start;
    for (const Index operation : sequence_.operations_of(done_, bounds.launches.begin))
      earlier_end = std::max(earlier_end, timeline_.operations.end_ns(operation));
    for (const Index operation : unlaunched_) {
      if (timeline_.operations.start_ns[operation] >= work.start) break;
      if (!is_migration(timeline_.work_of(operation)))
        earlier_end = std::max(earlier_end, timeline_.operations.end_ns(operation));
    }
    step.time.start = std::max({bounds.host.start, last_end_, std::min(earlier_end, work.start)});
    step.time.end = last_end_ = std::max({bounds.host.end, work.end, step.time.start});
    done_ = bounds.launches.end;

    for (; !unlaunched_.empty() && timeline_.operations.start_ns[unlaunched_.front()] < step.time.end;
         unlaunched_ = unlaunched_.subspan(1)) {
      const Index operation = unlaunched_.front();
      if (is_migration(timeline_.work_of(operation)) && timeline_.operations.start_ns[operation] >= step.time.start)
        step.operations.push_back(operation);
    }
    std::ranges::sort(step.operations);
    step.kernel_count = std::ranges::count_if(
        launched, [&](Index operation) { return timeline_.work_of(operation).kind == WorkKind::kernel; });
    return step;
  }

 private:
  const Timeline& timeline_;
  const LaunchSequence& sequence_;
  std::span<const Index> unlaunched_;
  Index done_ = 0;
  Ns last_end_ = kAllTime.start;
};

/// For each process, the time that counts toward its steps. With windows that is those, the ranges that the filter
/// chose, and the time in which the GPU finishes their work. A window that opened at a chance moment counts from its
/// first work, because until then the GPU may have run work that was not traced.
std::vector<TimeSet> step_times(const Run& run, const RunFilter& filter) {
  const Timeline& timeline = run.timeline;
  std::vector<TimeSet> times(run.processes.size(), TimeSet({kAllTime}));
  if (timeline.windows.empty()) return times;
  TracedStretches stretches(run);
  for (Index i = 0; i < std::ssize(timeline.operations); ++i) stretches.add(i, timeline.stream_of(i).process);
  std::vector<std::vector<Interval>> traced = stretches.spans(run.processes.size());
  const std::vector<TimeSet> spans(traced.begin(), traced.end());
  const bool by_chance = (has_cost_limit(run) || has_windows(run)) && !has_own_windows(run);
  std::set<Index> with_windows;
  for (const Window& window : timeline.windows) {
    Interval counted{window.start_ns, window.end_ns};
    if (by_chance)
      counted.start = spans[window.process].first_after(counted.start).value_or(Interval{counted.end}).start;
    if (counted.length() > 0) traced[window.process].push_back(counted);
    with_windows.insert(window.process);
  }
  const std::vector<TimeSet> chosen = kept_host_times(run, filter);
  for (const Index process : with_windows) {
    if (!filter.ranges.empty()) std::ranges::copy(chosen[process].intervals(), std::back_inserter(traced[process]));
    times[process] = TimeSet(std::move(traced[process]));
  }
  return times;
}

/// From the start of the first step or of its work to the end of the last.
Interval time_of_steps(const Timeline& timeline, std::span<const Step> steps) {
  return {std::min(steps.front().time.start, timeline.operations.start_ns[steps.front().operations.front()]),
          steps.back().time.end};
}

class StepFinder {
 public:
  StepFinder(const Run& run, const RunFilter& filter, WarmUp warm_up)
      : timeline_(run.timeline),
        sequences_(launch_sequences(run)),
        counted_(step_times(run, filter)),
        warm_up_(warm_up) {
    found.timed.resize(timeline_.operations.size());
    for (const LaunchSequence& sequence : sequences_) {
      for (Index i = 0; i < sequence.size(); ++i) {
        if ((sequence.traits[i] & trait::kTimed) != 0) found.timed[sequence.operations[sequence.first[i]]] = true;
      }
    }
  }

  void add_marked(const std::vector<std::vector<Interval>>& marks) {
    for (Index process = 0; process < std::ssize(sequences_); ++process)
      add(process, bounds_from_marks(sequences_[process], marks[process]));
  }

  void add_repeating() {
    std::size_t most = 0;
    for (const LaunchSequence& sequence : sequences_) most = std::max(most, sequence.operations.size());
    for (Index process = 0; process < std::ssize(sequences_); ++process) {
      // The loop of a small helper process is not the job's.
      if (most > 0 && 4 * sequences_[process].operations.size() >= most) add_repeating(process);
    }
  }

  Steps found;

 private:
  void add_repeating(Index process) {
    LaunchSequence& sequence = sequences_[process];
    if (auto own = of_busiest_device(timeline_, sequence)) sequence = std::move(*own);
    std::optional<StepLevel> level =
        choose_step_level({sequence.symbols, sequence.traits, weights_of(timeline_, sequence)});
    if (!level) {
      if (add(process, bounds_from_rounds(sequence, lone_kernel_rounds(timeline_, sequence))))
        found.of_one_kernel = true;
      return;
    }
    if (std::optional<Loop> joined = join_stages(timeline_, sequence, level->steps)) {
      level->others.insert(level->others.begin(), std::exchange(level->steps, std::move(*joined)));
    }
    if (!add(process, bounds_from_rounds(sequence, level->steps.rounds))) return;
    for (const Index operation : sequence.operations_of(0, level->tuning_end)) found.timed[operation] = true;
    const auto usual = std::span(sequence.traits).subspan(level->steps.usual.begin, level->steps.usual.length());
    found.of_a_model =
        std::ranges::any_of(usual, [](Traits each) { return (each & (trait::kOptimizer | trait::kPicksToken)) != 0; });
    for (const Round phase : level->other_phases) {
      found.times.back().other_phases.push_back(
          time_of_work(timeline_, sequence.operations_of(phase.begin, phase.end)));
    }
    if (found.times.size() > 1) return;
    std::map<LoopPlace, OtherLoop> chief;
    for (const Loop& loop : level->others) {
      const OtherLoop other = describe_loop(sequence, loop, level->steps);
      // The pauses between windows are no loop of the program's.
      if (other.place == LoopPlace::around && other.rounds <= std::ssize(timeline_.windows)) continue;
      OtherLoop& kept = chief.try_emplace(other.place, other).first->second;
      // Kernels that vary from step to step make loops of two or four steps.
      if (other.place == LoopPlace::around && other.rounds < kept.rounds) kept = other;
    }
    for (const auto& [place, loop] : chief) found.other_loops.push_back(loop);
  }

  bool add(Index process, const std::vector<StepBounds>& bounds) {
    if (bounds.empty()) return false;
    std::vector<Step> steps;
    steps.reserve(bounds.size());
    StepMaker maker(timeline_, sequences_[process]);
    for (const StepBounds& each : bounds) {
      Step& step = steps.emplace_back(maker.next(each));
      step.process = process;
      step.wall_ns = counted_[process].within(step.time);
    }
    // The rounds of threads that launch side by side lie within each other, and take no time of their own.
    const auto instant = [](const Step& step) { return step.time.length() == 0; };
    if (found.source == "sequence" && 2 * std::ranges::count_if(steps, instant) >= std::ssize(steps)) return false;
    const std::vector<Ns> first_runs = first_runs_of_kernels(timeline_, process);
    const std::span<Step> steady = warm_up_ == WarmUp::kept ? steps : steady_steps(steps, first_runs);
    found.left_out += std::ssize(steps) - std::ssize(steady);
    found.times.push_back({process,
                           time_of_steps(timeline_, steps),
                           time_of_steps(timeline_, steady),
                           std::to_address(steady.end()) - steps.data(),
                           {},
                           late_startups(steady, first_runs)});
    std::ranges::move(steady, std::back_inserter(found.steps));
    return true;
  }

  const Timeline& timeline_;
  std::vector<LaunchSequence> sequences_;
  std::vector<TimeSet> counted_;
  WarmUp warm_up_;
};

}  // namespace

bool marks_step(std::string_view name, std::string_view stem) {
  if (stem.empty() || !name.starts_with(stem)) return false;
  name.remove_prefix(stem.size());
  if (name.empty()) return true;
  const bool longer_number = stem.find_last_of("0123456789") == stem.size() - 1;
  name.remove_prefix(std::min(name.find_first_not_of(" #_-:="), name.size()));
  return !longer_number && !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
}

Steps find_steps(const Run& run, const AnalysisOptions& options, WarmUp warm_up) {
  const bool named = !options.step.empty();
  if (!named && !run.benchmarks.empty()) return {};
  StepFinder finder(run, options.filter, warm_up);
  Steps& found = finder.found;
  found.source = named ? "range" : "profiler";
  found.range = named ? options.step : std::string(kProfilerStep);
  finder.add_marked(marked_times(run, found.range));
  if (found.steps.empty() && named) {
    throw InputError(fmt::format(
        "no range called '{}' launches GPU work; `gpuwork show --table ranges` lists the ranges", found.range));
  }
  if (found.steps.empty()) {
    found.source = "sequence";
    found.range.clear();
    finder.add_repeating();
  }
  return std::move(found);
}

}  // namespace gpuwork
