// Replays a recording: its critical path, what the tracer costs it, and its findings.
#pragma once

#include "reports/explain/balance.hpp"
#include "reports/explain/host_stacks.hpp"
#include "reports/explain/idle_causes.hpp"
#include "reports/measure/phases.hpp"

namespace gpuwork {

/// The critical path and the findings of a larger run are from a part of this size.
inline constexpr std::size_t kMostReplayedOperations = 200'000;

struct Recording {
  const Meter& meter;
  const IdleCauses& causes;
  const HostStacks& stacks;
  const Steps& steps;
  const SteadyTimes& steady;
  const std::vector<Collective>& collectives;
  Index repetition = 0;  ///< The one that is replayed.
  std::size_t most_operations = kMostReplayedOperations;
};

/// Fills in `replay`, `critical_path`, `tracer`, the untraced step, the findings and the hints.
void replay_recording(const Recording& recording, RunExplanation& explanation);

}  // namespace gpuwork
