// A job's steps, without its warm-up.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/explain/explanation.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

/// The key in Run::settings of the range that marks a step.
inline constexpr const char* kStepSetting = "step";

/// Steps are sought in the first so many operations of each process, and only the first so many steps are kept.
inline constexpr std::size_t kMostStepOperations = 2'000'000;
inline constexpr std::size_t kMostSteps = 100'000;

struct KernelInStep {
  Index name = kNone;  ///< Into Steps::names.
  std::int32_t count = 0;
  Ns ns = 0;
};

/// One step of one process, with the work that it launched.
struct Step {
  Index process = kNone;
  std::vector<Index> operations;  ///< In order, and at least one.
  Ns first_launch_ns = 0;
  /// Until both the host and the GPU have finished it, from when the host began it and the last step was finished.
  Interval time;
  std::int64_t kernel_count = 0;
  Ns kernel_ns = 0, busy_ns = 0, upload_ns = 0, download_ns = 0;
  std::vector<KernelInStep> kernels;
};

struct Steps {
  std::string source, range;  ///< As in StepSummary.
  std::vector<std::string> names;
  std::vector<Step> steps;  ///< By process, then by time. Empty if the run has none.
  std::int64_t left_out = 0;
};

/// From the range that the run's settings name, or else PyTorch's step marks, or else the repeating launch sequence.
/// Throws InputError if the named range launches nothing. Benchmarks have iterations instead.
Steps find_steps(const Run& run);

/// Whether a range's name is `stem`, alone or with a number after it.
bool marks_step(std::string_view name, std::string_view stem);

std::optional<StepSummary> summarize_steps(const Steps& steps);

}  // namespace gpuwork
