// What the supervising process tells a measured one, through its environment.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/types.hpp"

namespace gpuwork::journal {

/// The journal's folder. Without it nothing is written.
inline constexpr const char* kFolderVariable = "GPUWORK_JOURNAL";
/// An encoded CaptureSettings.
inline constexpr const char* kSettingsVariable = "GPUWORK_CAPTURE";
/// Flags for a benchmark program, one a line, so that they pass through any wrapper script.
inline constexpr const char* kFlagsVariable = "GPUWORK_FLAGS";
/// An encoded CounterSettings. A benchmark program that finds it set runs its rows for counting, not for timing.
inline constexpr const char* kCountersVariable = "GPUWORK_COUNTERS";

struct CaptureSettings {
  std::int64_t repetition = 0;
  /// A benchmark program may then turn tracing on and off, and keeps only the iterations that it picks.
  bool benchmarks_lead = true;
  std::string api = "launch";           ///< "none", "launch" or "all"
  std::string graphs = "node";          ///< "node", "graph" or "sample"
  std::string unified_memory = "auto";  ///< "auto", "on" or "off"

  // Tracing is on while all of the following allow it.
  std::int64_t opens_unix_ns = 0;  ///< The same for all processes of a run.
  Ns duration_ns = 0;              ///< 0 is to the end.
  Ns period_ns = 0;                ///< 0 is one window.
  bool profiler_api = false;       ///< Between cudaProfilerStart and cudaProfilerStop.
  std::string range;               ///< While an NVTX range of this name, or "name@domain", is open.

  /// Under `ab`, a recorded program passes its turn at the first wait after so long. 0 is never.
  Ns turn_ns = 0;
  bool stacks = true;   ///< Of the calls that are kept.
  bool source = false;  ///< Kernels' instructions are sampled.

  // Under `watch`; 0 turns each off.
  Ns segment_ns = 0;               ///< The journal is a chain of segments of about this length.
  std::int64_t most_segments = 0;  ///< That a process leaves on disk.
  Ns stuck_ns = 0;                 ///< Work that has not ended for this long is named.
  double cost_percent = 0;         ///< Tracing is on only as much as costs this share of the time.

  [[nodiscard]] bool windowed() const {
    return cost_percent > 0 || opens_unix_ns != 0 || profiler_api || !range.empty();
  }
  bool operator==(const CaptureSettings&) const = default;
};

std::string encode_settings(const CaptureSettings& settings);

/// Keys that are unknown or missing are passed over, so that parts of different releases work together.
CaptureSettings decode_settings(std::string_view text);

struct CounterSettings {
  std::string folder;                ///< The journal's.
  std::string kernels;               ///< An extended regular expression that a kernel's name must hold; empty for all.
  std::int64_t launches = 2;         ///< Of each kernel and shape, in each row and process.
  bool in_rows = false;              ///< Only while a benchmark program names a row.
  std::vector<std::string> metrics;  ///< Beside the default ones.
  bool instructions = false;         ///< The pass counts for each instruction, and reads no hardware counters.

  bool operator==(const CounterSettings&) const = default;
};

std::string encode_counter_settings(const CounterSettings& settings);
CounterSettings decode_counter_settings(std::string_view text);

}  // namespace gpuwork::journal
