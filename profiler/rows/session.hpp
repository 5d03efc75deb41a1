// A process that measures rows, in any language: its flags, its GPUs, and what it tells its supervisor.
#pragma once

#include "profiler/sampling/counter_pass.hpp"
#include "profiler/sampling/options.hpp"
#include "profiler/sampling/sampler.hpp"
#include "reports/journal/turns.hpp"

namespace gpuwork {

struct Session {
  BenchOptions options;
  Tracing tracing{gpuwork_capture_v1()};
  std::vector<Device> gpus;  ///< By CUDA's index.
  journal::Time start = journal::now();
  std::optional<journal::TurnClient> turns = journal::TurnClient::from_environment();

  /// Otherwise CUPTI is left to another tool, and rows get no figures.
  [[nodiscard]] bool times_rows() const { return !options.check_only && !in_counter_pass(); }
  [[nodiscard]] bool takes_turns() const { return turns && tracing.leads(); }
  /// Of `ab`, whose first round has the untraced times, the controls around each row, and a C++ row's check.
  [[nodiscard]] bool is_later_round() const { return turns && !turns->in_first_round(); }
  /// A document that describes the GPUs, for rows to be added to.
  [[nodiscard]] Run document() const { return {.start_unix_ns = start.unix_ns, .devices = gpus}; }

  /// Gives a row's task its origin, its turns under `ab`, and its kind of tracing unless a flag sets that.
  void complete(SamplingTask& task, const std::string& row, TracingMode own) const;

  /// Tells the journal which GPUs CUDA's indexes stand for.
  void write_gpus();
  /// Until `leave_row`, the supervisor blames that row for the end of the process. It starts the row's `--timeout`.
  void enter_row(const std::string& row);
  void stop_timeout() const;
  void write_row(Benchmark row);
  /// After a fault in a kernel, only a new process can use CUDA. So a supervised one then ends.
  void exit_if_cuda_is_broken() const;
  void leave_row() { tracing.write(journal::RunningRow{}); }
};

}  // namespace gpuwork
