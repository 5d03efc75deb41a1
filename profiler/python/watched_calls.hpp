// Makes one of the referee's calls: on new copies of the inputs, timed, and with its results read at once.
#pragma once

#include "profiler/python/call_costs.hpp"
#include "profiler/python/measurement.hpp"
#include "profiler/python/result_checker.hpp"
#include "profiler/sampling/cuda/context_gpus.hpp"

namespace gpuwork::python {

struct WatchedCall {
  CallValues values;
  CallCost cost;
  std::vector<std::string> patched;  ///< The names of the timers and settings that it has replaced.
};

/// python/gpuwork/_contest.py has the functions.
class WatchedCalls {
 public:
  WatchedCalls(const Json& request, Measurement& measurement, ProcessState& state, Tracing& tracing);

  /// Calls one of the request's functions, and waits for the GPUs.
  void step(const char* function);

  /// `side` is "candidate" or "reference". It gets the inputs that were drawn last.
  WatchedCall untimed(const char* side);
  WatchedCall timed(const char* side);

 private:
  WatchedCall with_new_copies();
  void follow_contexts();
  [[nodiscard]] int position_of(const char* function) const;
  Json ask(const char* function);
  [[nodiscard]] HeldValues read(const Json& descriptions) const;
  void read_results(const Json& answer, WatchedCall& call) const;

  const Json& request_;
  Measurement& measurement_;
  ProcessState& state_;
  Tracing& tracing_;
  std::vector<GpuContext> contexts_;
  std::optional<ContextGpus> gpus_;
};

}  // namespace gpuwork::python
