// The division of time for each device, range and benchmark, and the verdicts that follow from it.
#pragma once

#include <future>
#include <map>
#include <string>
#include <vector>

#include "reports/explain/host_stacks.hpp"
#include "reports/measure/benchmark_summary.hpp"
#include "reports/measure/phases.hpp"

namespace gpuwork {

struct TracedIteration {
  Index range = kNone;
  std::vector<Index> operations;
};

/// By benchmark.
using TracedIterations = std::map<std::string, std::vector<TracedIteration>>;

TracedIterations traced_iterations(const Timeline& timeline);

/// The parts of a run's summary that its explanation builds on.
struct WorkSummaries {
  const std::vector<DeviceSummary>& devices;
  std::shared_future<std::vector<RangeSummary>> ranges;  ///< They may take as long as all the rest.
  const std::vector<BenchmarkSummary>& benchmarks;
};

/// Fills in `devices`, `ranges`, `benchmarks`, `gaps` and `steady`.
void add_accounts(const Meter& meter, const WorkSummaries& summaries, const HostStacks& stacks,
                  const SteadyTimes& steady, const TracedIterations& iterations, RunExplanation& explanation);

/// Books the tracer's estimated share of the steady state to the tracer, and judges the rest.
void judge_steady_state(bool of_steps, RunExplanation& explanation);

}  // namespace gpuwork
