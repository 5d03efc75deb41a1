// Runs rows for Google Benchmark, and keeps each one's failure to itself.
#pragma once

#include <map>

#include "profiler/gbench/running_row.hpp"
#include "profiler/rows/row_controls.hpp"

namespace gpuwork {

class RowRunner {
 public:
  /// Writes the plan to the journal, so that a row keeps its place even if it never gets a result.
  RowRunner(Session& session, std::vector<PlannedRow> rows);

  void register_rows();
  /// Takes its error, or nothing. Only Google Benchmark's reporter learns that of `SkipWithError`.
  void end_last_row(const std::string& message);
  [[nodiscard]] bool any_failed() const { return any_failed_; }

  /// On that GPU. Empty if they were disturbed.
  Controls measure_controls(int device) { return controls_.measure(session_.tracing, session_.gpus.at(device)); }

 private:
  [[nodiscard]] Benchmark describe(const PlannedRow& plan) const;
  void run_row(const PlannedRow& plan, benchmark::State& state);
  void call_function(RunningRow& row, benchmark::State& state);
  void show_progress(const PlannedRow& plan) const;

  Session& session_;
  const std::vector<PlannedRow> rows_;
  const PlannedRow* last_row_ = nullptr;
  bool any_failed_ = false;
  RowControls controls_;
  std::map<int, Controls> latest_controls_;
};

/// In Google Benchmark 1.7 and later.
template <class State>
bool was_skipped(const State& state) {
  if constexpr (requires { state.skipped(); }) {
    return state.skipped();
  } else {
    return state.error_occurred();
  }
}

}  // namespace gpuwork
