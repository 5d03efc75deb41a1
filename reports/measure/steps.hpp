// A job's steps, without its warm-up.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/model/analysis_options.hpp"

namespace gpuwork {

/// One step of one process, with the work that it launched.
struct Step {
  Index process = kNone;
  std::vector<Index> operations;  ///< In order, and at least one.
  Ns first_launch_ns = 0;
  /// Until both the host and the GPU have finished it, from when the host began it and earlier work was finished.
  Interval time;
  Ns wall_ns = 0;  ///< That time, without what was not traced or was filtered out.
  std::int64_t kernel_count = 0;
};

/// Where a loop lies, seen from the steps.
enum class LoopPlace : std::uint8_t { inside, around, between, before, after };
template <>
inline constexpr auto kNames<LoopPlace> = std::to_array<std::string_view>({"inside", "around", "between", "before",
                                                                           "after"});

/// A loop whose rounds were not taken for the steps.
struct OtherLoop {
  LoopPlace place = LoopPlace::inside;
  std::int64_t rounds = 0;
  std::int64_t operations = 0;  ///< Of a usual round.
};

/// When a process with steps was in its loops.
struct LoopTimes {
  Index process = kNone;
  Interval rounds;  ///< All rounds of the loop of steps, the warm-up included.
  Interval steps;
  std::int64_t whole_rounds = 0;  ///< The warm-up and the steps, without one that was cut off.
  std::vector<Interval> other_phases;
  std::vector<Interval> late_startups;  ///< Long pauses between steps in which kernels run for the first time.
};

struct Steps {
  std::string source, range;  ///< As in StepSummary.

  std::vector<Step> steps;  ///< By process, then by time. Empty if the run has none.
  std::int64_t left_out = 0;
  bool of_one_kernel = false;  ///< For want of any other loop, each launch of one kernel is a step.
  bool of_a_model = false;     ///< Each step updates weights or picks a token.
  std::vector<LoopTimes> times;
  std::vector<OtherLoop> other_loops;  ///< Of the first process with steps: the chief one in each place.
  std::vector<bool> timed;  ///< For each operation, whether it was timed by itself, or is otherwise a tuner's.
};

enum class WarmUp : std::uint8_t { left_out, kept };

/// From the range that the options name, or else PyTorch's step marks, or else the repeating launch sequence.
/// Throws InputError if the named range launches nothing. Benchmarks have iterations instead.
Steps find_steps(const Run& run, const AnalysisOptions& options, WarmUp warm_up = WarmUp::left_out);

/// Whether a range's name is `stem`, alone or with a number after it.
bool marks_step(std::string_view name, std::string_view stem);

}  // namespace gpuwork
