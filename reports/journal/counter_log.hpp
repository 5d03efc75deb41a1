// What passes between the runner and a process of the counter pass: settings one way, a log of launches back.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwork::journal {

/// An encoded CounterSettings. A benchmark program that finds it set runs its rows for counting, not for timing.
inline constexpr const char* kCountersVariable = "GPUWORK_COUNTERS";

struct CounterSettings {
  std::string folder;                ///< Each process writes its log there.
  std::string kernels;               ///< An extended regular expression that a kernel's name must hold; empty for all.
  std::int64_t launches = 2;         ///< Of each kernel, in each row and process.
  bool in_rows = false;              ///< Only while a benchmark program names a row.
  std::vector<std::string> metrics;  ///< Beside the default ones.

  bool operator==(const CounterSettings&) const = default;
};

std::string encode_counter_settings(const CounterSettings& settings);
CounterSettings decode_counter_settings(std::string_view text);

struct CountedLaunch {
  std::string row, kernel;
  std::map<std::string, double> values;
  /// Only the memory counters, from one run on a clean cache. Before a replayed run CUPTI restores the kernel's
  /// outputs, and the cache writes the last of that back while the counters run.
  bool cold = false;

  bool operator==(const CountedLaunch&) const = default;
};

struct CounterLog {
  std::vector<CountedLaunch> launches;
  std::vector<std::string> problems;  ///< Why something was not counted, with the remedy.
};

/// Each entry is flushed, so that a crash loses no earlier one.
void log_launch(std::ostream& log, const CountedLaunch& launch);
void log_problem(std::ostream& log, const std::string& problem);

/// Appends to `entries`. An entry that was cut short is passed over.
void read_counter_log(std::istream& log, CounterLog& entries);

}  // namespace gpuwork::journal
