// Words from a row to its report. They travel as the names of counters, which reports/measure/row_notes.hpp reads.
#pragma once

#include <gpuwork/gpuwork.hpp>
#include <string>

namespace gpuwork::workloads {

inline void warn(benchmark::State& state, const std::string& sentence) { state.counters["warning: " + sentence] = 1; }

/// In the place of `measure`. Unlike `SkipWithError`, it fails nothing.
inline void skip(benchmark::State& state, const std::string& reason) {
  measure(state, [](cudaStream_t) {});
  state.counters["skipped: " + reason] = 1;
}

}  // namespace gpuwork::workloads
