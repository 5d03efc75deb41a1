#include "reports/measure/benchmark_summary.hpp"

#include <algorithm>
#include <cmath>

#include "reports/base/lists.hpp"
#include "reports/measure/bandwidth.hpp"
#include "reports/measure/benchmark_warnings.hpp"
#include "reports/measure/row_notes.hpp"

namespace gpuwork {
namespace {

using SeriesOfProcesses = std::vector<const Series*>;

/// Times are whole nanoseconds, but for other tools' means over many short iterations, where that would lose digits.
double rounded_time(double ns, const Run& run) {
  const bool is_foreign = run.source == "google_benchmark" || run.source == "nvbench";
  return is_foreign && ns < 1000 ? ns : std::round(ns);
}

MetricSummary summarize_metric(const SeriesOfProcesses& processes, const Run& run) {
  MetricSummary summary{.processes = std::ssize(processes)};
  std::vector<double> medians;
  for (const Series* series : processes) {
    medians.push_back(series->median);
    summary.iterations += series->count;
  }
  const double median = median_of(medians);
  const auto [min, max] = std::ranges::minmax(medians);
  const Series& only = *processes.front();
  if (median > 0 && processes.size() > 1) {
    summary.spread = (max - min) / 2 / median;
  } else if (median > 0 && only.count > 1 && only.p25 && only.p75) {
    summary.spread = (*only.p75 - *only.p25) / 2 / median;
  }
  summary.median = rounded_time(median, run);
  summary.min = rounded_time(min, run);
  summary.max = rounded_time(max, run);
  return summary;
}

MetricSummaries summarize_metrics(const std::vector<const Metrics*>& processes, const Run& run) {
  std::map<std::string, SeriesOfProcesses> by_name;
  for (const Metrics* metrics : processes) {
    for (const auto& [name, series] : *metrics) by_name[name].push_back(&series);
  }
  MetricSummaries summaries;
  for (const auto& [name, series] : by_name) summaries[name] = summarize_metric(series, run);
  return summaries;
}

/// The items of all processes, grouped by `key` in the order of first appearance.
template <class Item, class Key>
std::vector<std::vector<const Item*>> group_items(const Benchmark& benchmark,
                                                  std::vector<Item> BenchmarkRepetition::*items, Key Item::*key) {
  std::map<Key, std::size_t> positions;
  std::vector<std::vector<const Item*>> groups;
  for (const BenchmarkRepetition& repetition : benchmark.repetitions) {
    for (const Item& item : repetition.*items) {
      const auto [found, is_new] = positions.try_emplace(item.*key, groups.size());
      if (is_new) groups.emplace_back();
      groups[found->second].push_back(&item);
    }
  }
  return groups;
}

/// A value that occurred, so that counts stay whole and exact.
std::optional<std::int64_t> middle_value(std::vector<std::int64_t> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return values[values.size() / 2];
}

std::vector<PhaseSummary> summarize_phases(const Benchmark& benchmark, const Run& run) {
  std::vector<PhaseSummary> phases;
  for (const auto& group : group_items(benchmark, &BenchmarkRepetition::phases, &Phase::name)) {
    const auto metrics = transformed(group, [](const Phase* phase) { return &phase->metrics; });
    phases.push_back({group.front()->name, group.front()->in_iteration, summarize_metrics(metrics, run)});
  }
  return phases;
}

std::vector<WorkSummary> summarize_work(const Benchmark& benchmark, const Run& run) {
  std::vector<WorkSummary> work;
  for (const auto& group : group_items(benchmark, &BenchmarkRepetition::work, &WorkTotal::work)) {
    std::vector<std::int64_t> counts, bytes;
    SeriesOfProcesses times;
    for (const WorkTotal* total : group) {
      counts.push_back(total->count);
      bytes.push_back(std::max<std::int64_t>(total->bytes, 0));
      times.push_back(&total->time_ns);
    }
    work.push_back({group.front()->work, middle_value(counts).value_or(0), middle_value(bytes).value_or(0),
                    summarize_metric(times, run)});
  }
  return work;
}

/// The middle process's sum, over the processes that traced any work.
template <class Amount>
std::optional<std::int64_t> sum_of_work(const Benchmark& benchmark, Amount amount) {
  std::vector<std::int64_t> sums;
  for (const BenchmarkRepetition& repetition : benchmark.repetitions) {
    if (repetition.work.empty()) continue;
    std::int64_t& sum = sums.emplace_back();
    for (const WorkTotal& total : repetition.work) sum += std::max<std::int64_t>(amount(total), 0);
  }
  return middle_value(std::move(sums));
}

void summarize_conditions(const Benchmark& benchmark, BenchmarkSummary& row) {
  std::vector<std::int64_t> sm_clocks, memory_clocks;
  std::map<std::string, std::vector<double>> counters;
  for (const BenchmarkRepetition& repetition : benchmark.repetitions) {
    if (repetition.sm_clock_mhz) sm_clocks.push_back(*repetition.sm_clock_mhz);
    if (repetition.memory_clock_mhz) memory_clocks.push_back(*repetition.memory_clock_mhz);
    for (const auto& [name, value] : repetition.counters) {
      if (std::isfinite(value)) counters[name].push_back(value);
    }
    for (const std::string& reason : repetition.throttle_reasons) {
      if (std::ranges::count(row.throttle_reasons, reason) == 0) row.throttle_reasons.push_back(reason);
    }
  }
  row.sm_clock_mhz = middle_value(std::move(sm_clocks));
  row.memory_clock_mhz = middle_value(std::move(memory_clocks));
  for (auto& [name, values] : counters) row.counters[name] = median_of(std::move(values));
}

}  // namespace

std::optional<double> median_in(const MetricSummaries& metrics, std::string_view key) {
  const auto found = metrics.find(key);
  return found == metrics.end() ? std::nullopt : std::optional(found->second.median);
}

BenchmarkSummary summarize_benchmark(const Run& run, const Benchmark& benchmark) {
  if (skip_reason(benchmark)) {
    return {.name = benchmark.name,
            .workload = benchmark.workload,
            .params = benchmark.params,
            .skipped = true,
            .warnings = row_notes(benchmark)};
  }
  const auto metrics =
      transformed(benchmark.repetitions, [](const BenchmarkRepetition& each) { return &each.metrics; });
  BenchmarkSummary row{
      .name = benchmark.name,
      .workload = benchmark.workload,
      .params = benchmark.params,
      .verified = benchmark.verified,
      .error = benchmark.error,
      .cache = benchmark.cache,
      .tracing = benchmark.tracing,
      .kernel_count =
          sum_of_work(benchmark, [](const WorkTotal& t) { return t.work.kind == WorkKind::kernel ? t.count : 0; }),
      .upload_bytes = sum_of_work(benchmark, [](const WorkTotal& t) { return is_upload(t.work.copy) ? t.bytes : 0; }),
      .download_bytes =
          sum_of_work(benchmark, [](const WorkTotal& t) { return is_download(t.work.copy) ? t.bytes : 0; }),
      .metrics = summarize_metrics(metrics, run),
      .phases = summarize_phases(benchmark, run),
      .work = summarize_work(benchmark, run)};
  for (const Index device : benchmark.devices) row.device_uuids.push_back(run.devices[device].uuid);
  summarize_conditions(benchmark, row);

  const double kernel_ns = median_in(row.metrics, metric::kKernel).value_or(0);
  const double transfer_ns = transfer_ns_of(row.metrics);
  if (benchmark.flops.value_or(0) > 0 && kernel_ns > 0) row.flops_per_second = *benchmark.flops / kernel_ns * 1e9;
  if (!row.work.empty() && kernel_ns + transfer_ns > 0) row.transfer_share = transfer_ns / (kernel_ns + transfer_ns);
  row.bandwidth = find_bandwidth(run, benchmark, row);
  row.warnings = find_benchmark_warnings(run, benchmark, row);
  return row;
}

std::vector<BenchmarkSummary> summarize_benchmarks(const Run& run) {
  return transformed(run.benchmarks, [&](const Benchmark& benchmark) { return summarize_benchmark(run, benchmark); });
}

}  // namespace gpuwork
