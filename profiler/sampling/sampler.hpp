// The measuring loop of one benchmark. A sample is one timed iteration.
#pragma once

#include <memory>

#include "profiler/sampling/controls.hpp"
#include "profiler/sampling/host_clocks.hpp"
#include "profiler/sampling/phase_log.hpp"
#include "profiler/sampling/rules.hpp"
#include "profiler/sampling/tracing.hpp"

namespace gpuwork {

struct SamplingTask {
  std::function<void()> body;            ///< Launches one iteration's work. It need not wait for it.
  std::function<void()> setup;           ///< If there is one, it runs before each iteration, outside the timing.
  bool cold = false;                     ///< Evicts the caches before each iteration.
  std::optional<KernelTracing> tracing;  ///< None leaves the choice to `pick_tracing`.
  SamplingLimits limits;
  Ns origin_unix_ns = 0;  ///< The repetition's start is counted from it.
  /// With `limits.in_turns`, it lets the other side of `ab` run. It takes whether this side wants more samples, and
  /// returns whether to stay for the other's sake.
  std::function<bool(bool)> pass_turn;
  bool times_untraced = true;      ///< One iteration at a time.
  ControlRig* controls = nullptr;  ///< If there is one, it copies beside each batch as the benchmark does.
};

class Sampler {
 public:
  /// `phases` is where the body reports its phases.
  Sampler(SamplingTask task, Gpus& gpus, Tracing& tracing, PhaseLog& phases, HostClocks clocks = system_clocks());

  /// Warms up, samples with tracing and then without. Sets the row's `tracing` and adds one repetition to it. Throws
  /// what the body throws, or std::runtime_error if records keep being lost.
  void measure(Benchmark& row);

  /// One iteration with its set-up. The GPUs are idle afterwards.
  IterationMark iterate();

 private:
  struct Batch {
    Trace records;
    Run trace;
    std::vector<IterationMark> iterations, twins;
    Attribution attribution;
  };

  void warm_up();
  /// Tries again if records were lost, and throws if they keep being lost.
  std::unique_ptr<Batch> trace_batch(KernelTracing kind, std::int64_t count);
  BenchmarkRepetition sample_traced(KernelTracing kind, const std::string& name);
  /// Passes the turn after a batch. Returns why sampling ends, or null to go on.
  const char* end_turn(const char* reason, const IterationSeries& tally, int turns, Ns elapsed_ns) const;
  void keep_in_timeline(const Batch& batch, const std::string& name);
  void note_gpu_state(BenchmarkRepetition& repetition);
  Series time_untraced(std::int64_t most);
  Series time_back_to_back(double iteration_ns);

  const SamplingTask task_;
  Gpus& gpus_;
  Tracing& tracing_;
  PhaseLog& phases_;
  const HostClocks clocks_;
  IterationShape shape_;
  Ns iteration_cost_ns_ = 0;  // With set-up and eviction.
};

}  // namespace gpuwork
