// Runs a benchmark program in fresh processes.
#pragma once

#include "runner/journal_folder.hpp"

namespace gpuwork {

struct BenchRequest {
  std::vector<std::string> command;
  std::vector<std::string> flags;  ///< Of the benchmark program: "--gpuwork_set=n=4".
  int processes = 5;
  bool more_for_loose_kernels = false;  ///< Further processes run the rows whose kernel times scatter.
  bool progress = false;
  bool source = false;  ///< As in CaptureSettings.
  /// If there are any, the built-in workloads run with them after the last process.
  std::vector<std::string> soak_flags;
};

/// The built-in workloads. Throws NoGpuError if they were not built.
std::vector<std::string> workloads_command();

ChildSpec worker_spec(const BenchRequest& request, const std::vector<std::string>& more_flags);

/// Has the program print its rows, and returns its exit code. Throws InputError if it is no benchmark program.
int list_benchmarks(const BenchRequest& request, Supervisor& supervisor);

/// A row that takes its process down gets an error, and a new process goes on with the rest. Returns 0, or the exit
/// code with which the program refused to start, having said why. Throws InputError if it is no benchmark program.
int run_bench_processes(const BenchRequest& request, JournalFolder& journal, Supervisor& supervisor);

}  // namespace gpuwork
