// Takes a Python function through the sampler.
#pragma once

#include "profiler/python/measurement.hpp"
#include "profiler/sampling/cuda/context_gpus.hpp"

namespace gpuwork::python {

struct TimingRequest {
  /// Positions for the callback; kNone where there is no such function. `checked_body` keeps its result for `check`.
  int body = 0, setup = kNone, poison = kNone, checked_body = kNone, check = kNone;
  bool cold = false;
  TracingMode tracing = TracingMode::automatic;
  SamplingLimits limits;
  Ns warm_up_ns = 0;
  bool times_untraced = true;
  bool with_controls = false;
};

class TimedFunction {
 public:
  /// Calls the function until compiling and tuning are over, and learns which GPUs it uses.
  TimedFunction(const TimingRequest& request, Measurement& measurement, ProcessState& state, Session& session);

  /// Gives the row its GPUs and one repetition, and checks the result.
  void measure(Benchmark& row);
  /// The wall times of a few iterations, for when CUPTI is not to be had.
  std::vector<double> wall_times();
  /// Runs that many iterations, and tells `enter` and `leave` of each call of the function.
  void count(std::int64_t iterations, const std::function<void()>& enter, const std::function<void()>& leave);

 private:
  void call_untimed();
  void settle();
  void keep_used_contexts();
  [[nodiscard]] SamplingTask task_with(int body) const;
  IterationMark iterate(SamplingTask task);
  Controls measure_controls();
  void verify(Benchmark& row);

  const TimingRequest request_;
  Measurement& measurement_;
  ProcessState& state_;
  Session& session_;
  std::vector<GpuContext> contexts_;
  std::optional<ContextGpus> gpus_;
};

}  // namespace gpuwork::python
