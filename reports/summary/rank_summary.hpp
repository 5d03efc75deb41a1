// What is kept of one input of a job, so that its timeline can be let go.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/explain/explain.hpp"

namespace gpuwork {

/// What the rank would be told if it were shown alone. Times are on the axis of its own file.
struct RankSummary {
  std::int64_t rank = 0;
  std::string host;
  bool complete = true;  ///< Its file has lost nothing.
  std::optional<Bottleneck> bottleneck;
  std::optional<StepSummary> steps;  ///< Without its kernels.
  /// The sum of the kernels' times in their median step, without those that communicate.
  std::optional<double> step_compute_ns;
  std::vector<Finding> findings;
  std::optional<ReplayScope> replay;
  /// As in DeviceLoad, over its GPUs. None without collectives, or if it shares a GPU with another rank.
  std::optional<Ns> waited_ns, held_up_ns;
};

struct InputSummary {
  /// Enough of the run to match collectives: its kernels that communicate, and each process's last other operation.
  Run outline;
  std::vector<DeviceSummary> devices;
  std::vector<KernelSummary> kernels;
  std::vector<RankSummary> ranks;  ///< In order.
};

/// The run must be normalized.
InputSummary summarize_input(Run run, const AnalysisOptions& options, const Effort& effort);

}  // namespace gpuwork
