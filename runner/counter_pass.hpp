// Runs a program again, to read hardware counters and count instructions apart from the timing.
#pragma once

#include "runner/bench.hpp"
#include "runner/record.hpp"

namespace gpuwork {

/// These follow the timed processes, and add the counters to their journal. Whatever keeps them from being read becomes
/// a warning with the remedy. The program's standard output goes to standard error, so that it appears once.
void count_recorded(const RecordRequest& request, journal::CounterSettings settings, JournalFolder& journal,
                    Supervisor& supervisor);
void count_benchmarks(const BenchRequest& request, journal::CounterSettings settings, JournalFolder& journal,
                      Supervisor& supervisor);

}  // namespace gpuwork
