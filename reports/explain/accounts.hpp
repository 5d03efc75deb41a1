// The division of time for each device, range and benchmark, and the verdicts that follow from it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "reports/explain/idle_causes.hpp"
#include "reports/explain/steps.hpp"

namespace gpuwork {

struct TracedIteration {
  Index range = kNone;
  std::vector<Index> operations;
};

/// By benchmark.
using TracedIterations = std::map<std::string, std::vector<TracedIteration>>;

/// Fills in the verdict, `devices`, `ranges`, `benchmarks` and `gaps`. Returns the iterations that it came across.
TracedIterations add_accounts(const Run& run, const std::vector<DeviceSummary>& devices, const IdleCauses& causes,
                              const Steps& steps, RunExplanation& explanation);

}  // namespace gpuwork
