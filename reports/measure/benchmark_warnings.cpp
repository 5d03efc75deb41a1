#include "reports/measure/benchmark_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/base/join.hpp"
#include "reports/base/quantity.hpp"
#include "reports/measure/row_notes.hpp"

namespace gpuwork {
namespace {

/// Untraced times also hold launches and gaps, so the traced work alone should never exceed them.
void check_traced_work(const BenchmarkSummary& row, std::vector<std::string>& warnings) {
  const double traced = median_in(row.metrics, metric::kBusy).value_or(0);
  std::optional<double> untraced = median_in(row.metrics, metric::kUntracedWall);
  // A batch runs with a warm cache, so it is rightly faster than cold iterations.
  if (const auto batch = median_in(row.metrics, metric::kUntracedBatch); batch && row.cache != "cold") {
    untraced = std::min(*batch, untraced.value_or(*batch));
  }
  if (!untraced || traced <= 1.02 * *untraced + 1000) return;
  warnings.push_back(fmt::format("Tracing lengthens the GPU's work: {} traced, {} untraced.", format_duration(traced),
                                 format_duration(*untraced)));
}

/// Tracing costs each call a few microseconds, which is worth a word only where it changes the picture.
void check_traced_wall(const BenchmarkSummary& row, std::vector<std::string>& warnings) {
  const double traced = median_in(row.metrics, metric::kWall).value_or(0);
  const std::optional<double> untraced = median_in(row.metrics, metric::kUntracedWall);
  if (!untraced || traced <= 1.25 * *untraced + 20'000) return;
  warnings.push_back(
      fmt::format("The wall time is {} traced, but {} untraced.", format_duration(traced), format_duration(*untraced)));
}

}  // namespace

std::vector<std::string> find_benchmark_warnings(const Run& run, const Benchmark& benchmark,
                                                 const BenchmarkSummary& row) {
  std::vector<std::string> warnings = row_notes(benchmark);
  if (!row.throttle_reasons.empty()) {
    warnings.push_back(fmt::format("The GPU was throttled: {}.", join(row.throttle_reasons, ", ")));
  }
  std::map<Index, int> shards;
  for (const Index device : benchmark.devices) ++shards[device];
  for (const auto& [device, count] : shards) {
    if (count < 2) continue;
    warnings.push_back(fmt::format("{} shards ran on the same GPU ({}), so this does not show scaling across GPUs.",
                                   count, run.devices[device].id));
  }
  check_traced_work(row, warnings);
  check_traced_wall(row, warnings);
  return warnings;
}

}  // namespace gpuwork
