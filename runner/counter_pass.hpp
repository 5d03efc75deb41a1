// Runs a program once more, to read hardware counters apart from the timing.
#pragma once

#include "reports/journal/counter_log.hpp"
#include "reports/model/run.hpp"
#include "runner/bench.hpp"
#include "runner/child.hpp"

namespace gpuwork {

/// These add the counters to a finished run. Whatever keeps them from being read becomes a warning with the remedy.
/// The program's standard output goes to standard error, so that it appears once.
void count_recorded(const std::vector<std::string>& command, journal::CounterSettings settings, Supervisor& supervisor,
                    Run& run);
void count_benchmarks(const BenchRequest& request, journal::CounterSettings settings, Supervisor& supervisor, Run& run);

/// For each row and kernel. A value that only some launches gave is the mean of those, and cold launches
/// overrule replayed ones.
std::vector<KernelCounters> mean_counters(const std::vector<journal::CountedLaunch>& launches);

}  // namespace gpuwork
