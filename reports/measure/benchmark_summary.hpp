// One row for each benchmark, over all its processes. Every figure is per iteration.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

struct MetricSummary {
  double median = 0;        ///< Of the processes' medians,
  double min = 0, max = 0;  ///< and the lowest and highest of them.
  /// Relative to the median: half the range of the processes' medians, or with one process half the range between
  /// its quartiles.
  std::optional<double> spread;
  std::int64_t processes = 0, iterations = 0;
};

using MetricSummaries = std::map<std::string, MetricSummary, std::less<>>;

/// The median under `key`, if there is one.
std::optional<double> median_in(const MetricSummaries& metrics, std::string_view key);

struct PhaseSummary {
  std::string name;
  bool in_iteration = true;
  MetricSummaries metrics;
};

struct WorkSummary {
  Work work;
  std::int64_t count = 0, bytes = 0;
  MetricSummary time_ns;
};

/// The rate of the row's main work: its kernels if it declares their bytes, or else its copies if it runs no kernel.
struct Bandwidth {
  std::string path;  ///< "memory" (bytes read plus written), "upload", "download" or "peer"
  double bytes = 0, bytes_per_second = 0;
  std::optional<double> limit_bytes_per_second;  ///< Of one GPU's memory or PCIe link.
  std::optional<double> share_of_limit;          ///< Above 1 where a cache serves the data.
};

struct BenchmarkSummary {
  std::string name, workload;
  std::vector<Param> params;
  std::optional<bool> verified;
  std::string error;
  bool skipped = false;  ///< It then has no figures, and its warnings say why.
  std::vector<std::string> device_uuids;
  std::string cache, tracing;

  std::optional<std::int64_t> kernel_count, upload_bytes, download_bytes;  ///< None where no work was traced.
  MetricSummaries metrics;
  std::vector<PhaseSummary> phases;
  std::vector<WorkSummary> work;
  std::map<std::string, double> counters;  ///< The benchmark's own.

  std::optional<Bandwidth> bandwidth;
  std::optional<double> flops_per_second;
  std::optional<double> transfer_share;  ///< Uploads and downloads, as a share of their time and the kernels' together.

  std::optional<std::int64_t> sm_clock_mhz, memory_clock_mhz;
  std::vector<std::string> throttle_reasons;
  std::vector<std::string> warnings;

  [[nodiscard]] bool failed() const { return !error.empty() || verified == false; }
};

BenchmarkSummary summarize_benchmark(const Run& run, const Benchmark& benchmark);
/// In the order of the run's.
std::vector<BenchmarkSummary> summarize_benchmarks(const Run& run);

}  // namespace gpuwork
