// The median step of a job, and its slow tail.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/measure/live_use.hpp"
#include "reports/measure/steps.hpp"

namespace gpuwork {

struct StepFigure {
  double median = 0, p95 = 0, mean = 0;
};

struct StepKernel {
  std::string name;
  double count = 0;  ///< In the median step.
  StepFigure total_ns;
};

struct StepSummary {
  std::string source;  ///< "range", "profiler" or "sequence"
  std::string range;
  std::int64_t count = 0, left_out = 0;  ///< Over all processes. Warm-up and a cut-off last step are left out.
  /// wall_ns, kernel_ns, busy_ns, idle_ns, upload_ns, download_ns, kernel_count
  std::map<std::string, StepFigure, std::less<>> metrics;
  std::vector<StepKernel> kernels;  ///< By falling time.
  std::int64_t processes = 1;
  std::vector<OtherLoop> other_loops;
  std::optional<Ns> untraced_wall_ns;  ///< An estimate of the median step without the tracer.
  std::optional<LiveUse> live;         ///< Of the mean step.
};

std::optional<StepSummary> summarize_steps(const Run& run, const Steps& steps);

}  // namespace gpuwork
