#include "reports/gate/measurement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "reports/base/join.hpp"
#include "reports/base/lists.hpp"
#include "reports/gate/recording.hpp"
#include "reports/measure/row_notes.hpp"

namespace gpuwork {
namespace {

std::string distinct_facts(const Run& run, const std::vector<Index>& devices, std::string Device::*fact) {
  std::set<std::string> values;
  for (const Index device : devices) values.insert(run.devices[device].*fact);
  values.erase("");
  return join({values.begin(), values.end()}, " + ");
}

Measurement measurement_of(const Run& run, const Benchmark& benchmark) {
  Measurement measurement{.name = benchmark.name,
                          .error = benchmark.error,
                          .wrong_result = benchmark.verified == false,
                          .workload = benchmark.workload,
                          .cache = benchmark.cache,
                          .tracing = benchmark.tracing,
                          .params = benchmark.params};
  place_on_gpus(measurement, run, benchmark.devices);
  return measurement;
}

void append_with_phases(const Run& run, const Benchmark& benchmark, std::vector<Measurement>& measurements) {
  std::vector<Measurement> parts{measurement_of(run, benchmark)};
  parts.front().bytes = benchmark.bytes;
  parts.front().skip_reason = skip_reason(benchmark);
  if (parts.front().skip_reason) return measurements.push_back(std::move(parts.front()));
  for (const BenchmarkRepetition& repetition : benchmark.repetitions) {
    RepetitionFigures figures{.repetition = repetition.repetition,
                              .metrics = without_values(repetition.metrics),
                              .controls = std::make_shared<const Controls>(repetition.controls),
                              .counters = repetition.counters};
    for (const auto& [work, count, bytes, time_ns] : repetition.work) {
      figures.work.push_back({std::make_shared<const Work>(work), count, bytes, time_ns.median});
    }
    parts.front().repetitions.push_back(figures);
    if (benchmark.failed()) continue;
    for (const Phase& phase : repetition.phases) {
      auto part = std::ranges::find(parts.begin() + 1, parts.end(), phase.name, &Measurement::phase);
      if (part == parts.end()) {
        part = parts.insert(part, measurement_of(run, benchmark));
        part->kind = MeasurementKind::phase;
        part->name += std::string(kPhaseInfix) + phase.name;
        part->phase = phase.name;
        part->in_iteration = phase.in_iteration;
      }
      figures.metrics = without_values(phase.metrics);
      part->repetitions.push_back(figures);
    }
  }
  std::ranges::move(parts, std::back_inserter(measurements));
}

}  // namespace

void place_on_gpus(Measurement& measurement, const Run& run, const std::vector<Index>& devices) {
  measurement.on_gpu = !devices.empty();
  measurement.gpu_model = distinct_facts(run, devices, &Device::name);
  measurement.gpu_uuids = distinct_facts(run, devices, &Device::uuid);
}

std::vector<Measurement> measurements_of(const Run& run, const RunFilter& filter) {
  if (run.benchmarks.empty()) return recorded_measurements(run, filter);
  std::vector<Measurement> measurements;
  for (const Benchmark& benchmark : run.benchmarks) append_with_phases(run, benchmark, measurements);
  return measurements;
}

const std::vector<std::string>& gated_metrics() {
  using namespace metric;
  static const std::vector<std::string> metrics{kKernel,       kUpload, kDownload, kDeviceCopy, kMemset,
                                                kTransferCost, kSpan,   kWall,     kRealTime,   kUntracedBatch};
  return metrics;
}

bool counts_toward(const Work& work, std::string_view metric) {
  if (metric == metric::kTransferCost) return is_transfer(work);
  return is_host_time(metric) || metric == metric::kUntracedBatch || metric == metric_of(work);
}

bool is_host_time(std::string_view metric) { return metric == metric::kWall || metric == metric::kSpan; }

std::optional<double> typical_ns(const Measurement& measurement, std::string_view metric) {
  std::vector<double> medians;
  for (const RepetitionFigures& repetition : measurement.repetitions) {
    if (const auto found = repetition.metrics.find(metric); found != repetition.metrics.end()) {
      medians.push_back(found->second.median);
    }
  }
  return medians.empty() ? std::nullopt : std::optional(median_of(std::move(medians)));
}

double dma_ns_of(const Measurement& measurement) {
  return typical_ns(measurement, metric::kUpload).value_or(0) + typical_ns(measurement, metric::kDownload).value_or(0);
}

std::optional<double> transfer_share_of(const Measurement& measurement) {
  const double transfer = typical_ns(measurement, metric::kTransferCost).value_or(dma_ns_of(measurement));
  const double both = transfer + typical_ns(measurement, metric::kKernel).value_or(0);
  return both > 0 ? std::optional(transfer / both) : std::nullopt;
}

std::string failure_text(const Measurement& measurement) {
  return measurement.error.empty() ? "gave a wrong result" : "failed: " + measurement.error;
}

std::string loss_text(const Run& run) {
  const auto text = [](const auto& loss) { return fmt::format("{} {}", loss.first, loss.second); };
  return "lost records (" + join(transformed(run.loss, text), ", ") + ")";
}

}  // namespace gpuwork
