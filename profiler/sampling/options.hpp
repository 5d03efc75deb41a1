// The flags of a benchmark program.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gpuwork/modes.hpp"
#include "profiler/sampling/rules.hpp"
#include "reports/model/types.hpp"

namespace gpuwork {

template <>
inline constexpr auto kNames<CacheMode> = std::to_array<std::string_view>({"warm", "cold"});
template <>
inline constexpr auto kNames<TracingMode> = std::to_array<std::string_view>({"auto", "concurrent", "serial"});

/// What is not set is left to each benchmark.
struct BenchOptions {
  std::string filter;
  std::map<std::string, std::string> settings;  ///< From `--set`: a parameter's name, and its values as typed.
  std::string devices = "0";
  std::optional<CacheMode> cache;
  std::optional<TracingMode> tracing;
  std::optional<Ns> min_time_ns, max_time_ns, timeout_ns;
  bool list = false;
  bool check_only = false;  ///< Runs each row once and checks it, without CUPTI.

  // From `gpuwork bench` and `gpuwork record`:
  bool supervised = false;     ///< Results go to the journal alone.
  bool controls_only = false;  ///< Measures the controls and no row.
  std::string progress;        ///< What to print before each row's name; empty for no progress.
  std::set<std::string> skipped_rows;

  // Google Benchmark's flags, as far as they concern gpuwork:
  bool benchmark_filter = false, benchmark_list = false;
};

/// Takes note of one argument. Returns whether it is gpuwork's alone. Throws InputError for a wrong one.
bool read_flag(BenchOptions& options, std::string_view argument);

/// With the flags that a supervisor has passed.
BenchOptions options_from_environment();

const char* flags_help();

/// Says whether `--filter` selects a row's name. As in Google Benchmark, a leading minus excludes what matches.
std::function<bool(const std::string&)> name_filter(const std::string& filter);

/// A flag goes before the benchmark's own setting.
SamplingLimits limits_of(const BenchOptions& options, std::optional<double> min_seconds,
                         std::optional<double> max_seconds);

/// CUDA's indexes for "0,1" or "all". Throws InputError for one that is not among `count` GPUs.
std::vector<int> parse_devices(std::string_view text, int count);

}  // namespace gpuwork
