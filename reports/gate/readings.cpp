#include "reports/gate/readings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace gpuwork {
namespace {

constexpr double kTimerStepNs = 32;
constexpr double kOperationHiccupNs = 224;
constexpr double kQuartilesPerDeviation = 1.349;

/// A communication kernel runs until the slowest rank has joined, so other hosts set its time.
bool mostly_waits_for_peers(const Measurement& measurement) {
  double waiting_ns = 0;
  double all_ns = 0;
  for (const RepetitionFigures& repetition : measurement.repetitions) {
    for (const WorkAmount& total : repetition.work) {
      if (total.work->kind == WorkKind::kernel) all_ns += total.ns;
      if (is_communication(*total.work)) waiting_ns += total.ns;
    }
  }
  return waiting_ns > all_ns / 10;
}

/// The GPU lowers its clock by the power that these products draw, so their times drift with its temperature. The
/// spinning kernel of the controls draws too little to show that.
bool follows_power(const Measurement& measurement) { return measurement.workload == "limit_tensor"; }

Bound bound_of(const Measurement& measurement, std::string_view metric) {
  if (follows_power(measurement)) return Bound::host;
  if (metric == metric::kRealTime || metric == metric::kUntracedBatch) return Bound::unknown;
  if (metric == metric::kKernel) return mostly_waits_for_peers(measurement) ? Bound::host : Bound::device;
  return metric == metric::kDeviceCopy || metric == metric::kMemset ? Bound::device : Bound::host;
}

/// No control stands for a process's start-up, an allocation, a file that is read, the host's time in a phase, or
/// another rank.
bool beyond_controls(const Measurement& measurement, std::string_view metric, Bound bound) {
  if (bound != Bound::host) return false;
  if (follows_power(measurement)) return true;
  return metric == metric::kKernel || (is_host_time(metric) && measurement.kind != MeasurementKind::benchmark);
}

/// A pageable copy that fits the driver's staging buffer has the DMA of a pinned one. A larger one waits for the host.
bool paced_by_host(const WorkAmount& total, std::string_view metric) {
  constexpr std::int64_t kStagedAtOnceBytes = 1 << 20;
  return is_pageable(*total.work) &&
         (metric != metric_of(*total.work) || total.bytes > kStagedAtOnceBytes * total.count);
}

/// Copies that run both ways at once share resources of the host that the controls, which go one way, do not strain.
bool copies_overlap(const Measurement& measurement) {
  const double apart_ns = dma_ns_of(measurement);
  return typical_ns(measurement, metric::kTransferCost).value_or(apart_ns) < 0.75 * apart_ns;
}

std::set<std::string_view> controls_bearing_on(const Measurement& measurement, std::string_view metric, Bound bound) {
  if (bound == Bound::device || follows_power(measurement)) return {control::kKernel};
  const bool host_time = is_host_time(metric);
  if (bound == Bound::unknown) return {};
  if (beyond_controls(measurement, metric, bound)) return {control::kLaunch, control::kHostLoop, control::kHostMemory};
  std::set<std::string_view> names;
  if (host_time) names = {control::kLaunch, control::kHostLoop, control::kKernel};
  for (const RepetitionFigures& repetition : measurement.repetitions) {
    for (const WorkAmount& total : repetition.work) {
      const Work& work = *total.work;
      if (!counts_toward(work, metric)) continue;
      if (is_upload(work.copy)) names.insert({control::kUpload, control::kSmallUpload});
      if (is_download(work.copy)) names.insert({control::kDownload, control::kSmallDownload});
      if (paced_by_host(total, metric)) {
        names.insert(is_upload(work.copy) ? control::kPageableUpload : control::kPageableDownload);
        names.insert({control::kHostMemory, control::kLaunch});
      }
    }
  }
  return names;
}

/// A small part of a recorded program may meet the one preemption or interrupt of a run. The longer the run, the
/// longer the worst of them, up to a limit.
double part_hiccup_ns(const Measurement& measurement, std::string_view metric, Bound bound) {
  // A phase outside the iterations often runs once, with all its page faults.
  if (!measurement.in_iteration) return 0.35 * typical_ns(measurement, metric).value_or(0);
  if (bound == Bound::device) return std::min(0.001 * measurement.whole_kernel_ns, 100e3);
  const bool only_dma = metric == metric::kUpload || metric == metric::kDownload;
  return std::min(0.01 * measurement.whole_span_ns, only_dma ? 100e3 : 3e6);
}

/// One that lies far from the median is not of the same samples, as in a report whose medians a script has edited.
bool has_trimmed_mean(const Series& series) {
  const double mean = series.trimmed_mean.value_or(0),
               between_quartiles = series.p75.value_or(0) - series.p25.value_or(0);
  return mean > 0 && std::abs(mean - series.median) <= between_quartiles + kTimerStepNs;
}

/// For copies both ways, the two controls count by the bytes.
std::optional<double> twin_ns_of(const RepetitionFigures& repetition, std::string_view metric) {
  double logs = 0, bytes = 0;
  for (const WorkAmount& total : repetition.work) {
    if (!counts_toward(*total.work, metric)) continue;
    const auto twin =
        repetition.controls->find(is_upload(total.work->copy) ? control::kTwinUpload : control::kTwinDownload);
    if (twin == repetition.controls->end() || twin->second <= 0 || total.bytes <= 0 || paced_by_host(total, metric)) {
      return std::nullopt;
    }
    logs += static_cast<double>(total.bytes) * std::log(twin->second);
    bytes += static_cast<double>(total.bytes);
  }
  return bytes > 0 ? std::optional(std::exp(logs / bytes)) : std::nullopt;
}

}  // namespace

Readings readings_of(const Measurement& measurement, std::string_view metric) {
  Readings readings{.bound = bound_of(measurement, metric)};
  readings.bearing = controls_bearing_on(measurement, metric, readings.bound);
  if (readings.bearing.contains(control::kLaunch) || copies_overlap(measurement))
    readings.likeness = Readings::Likeness::loose;
  if (beyond_controls(measurement, metric, readings.bound)) readings.likeness = Readings::Likeness::remote;
  const bool of_copies = metric == metric::kUpload || metric == metric::kDownload || metric == metric::kTransferCost;
  std::vector<double> spreads;
  for (const RepetitionFigures& repetition : measurement.repetitions) {
    const auto found = repetition.metrics.find(metric);
    if (found == repetition.metrics.end() || !std::isfinite(found->second.median)) continue;
    const Series& series = found->second;
    readings.present = true;
    if (series.median <= 0) continue;
    readings.ns.push_back(series.median);
    readings.repetitions.push_back(repetition.repetition);
    readings.controls.push_back(repetition.controls);
    if (has_trimmed_mean(series) && !measurement.recorded() && metric != metric::kRealTime)
      readings.means_ns.push_back(series.trimmed_mean.value_or(0));
    if (const auto twin = of_copies ? twin_ns_of(repetition, metric) : std::nullopt) readings.twins_ns.push_back(*twin);
    readings.fewest_samples = readings.ns.size() == 1 ? series.count : std::min(readings.fewest_samples, series.count);
    if (series.count >= 3 && series.p25 && series.p75) {
      spreads.push_back((*series.p75 - *series.p25) / kQuartilesPerDeviation / series.median);
    }
    double operations = 0;
    for (const WorkAmount& total : repetition.work) {
      if (!is_host_time(metric) && counts_toward(*total.work, metric)) operations += static_cast<double>(total.count);
    }
    readings.operations = std::max(readings.operations, operations);
  }
  for (std::vector<double>* values : {&readings.means_ns, &readings.twins_ns}) {
    if (values->size() != readings.ns.size()) values->clear();
  }
  if (!spreads.empty()) readings.spread = median_of(std::move(spreads));
  if (readings.bound != Bound::unknown || measurement.on_gpu) {
    // A kernel of constant length can fall on the same side of a step every time, whereas rounding averages out.
    readings.step_ns = kTimerStepNs * readings.operations + measurement.rounding_ns * std::sqrt(readings.operations);
    readings.hiccup_ns = kOperationHiccupNs * readings.operations + part_hiccup_ns(measurement, metric, readings.bound);
  }
  return readings;
}

void prefer_means(Readings& base, Readings& changed) {
  if (base.means_ns.empty() || changed.means_ns.empty()) return;
  for (Readings* side : {&base, &changed}) {
    side->ns = side->means_ns;
    side->averaged = true;
  }
}

}  // namespace gpuwork
