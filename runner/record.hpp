// Runs any program with the capture injected.
#pragma once

#include "runner/journal_folder.hpp"

namespace gpuwork {

struct RecordRequest {
  std::vector<std::string> command;
  journal::CaptureSettings settings{.benchmarks_lead = false};
  Ns delay_ns = 0;  ///< From the start of each repeat.
  int repeats = 1;
  bool controls = false;  ///< Measured in a process of their own, before and after each repeat.
};

/// The settings for a run of the program that starts at this moment.
journal::CaptureSettings starting_now(const RecordRequest& request);

/// Throws NoGpuError if it was not built.
std::string capture_library();

/// The command with what makes CUDA and NVTX load the capture. Throws NoGpuError if that was not built.
ChildSpec injected(const std::vector<std::string>& command);

/// Stops after a repeat that fails. Returns the last one's exit status.
int run_recorded(const RecordRequest& request, JournalFolder& journal, Supervisor& supervisor);

/// Whether capture could not start in some process, or was taken over.
bool capture_failed(const Run& run);

}  // namespace gpuwork
