#include "reports/gate/subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "reports/base/join.hpp"

namespace gpuwork {
namespace {

std::string distinct_facts(const Run& run, const std::vector<Index>& devices, std::string Device::*fact) {
  std::set<std::string> values;
  for (const Index device : devices) values.insert(run.devices[device].*fact);
  values.erase("");
  return join({values.begin(), values.end()}, " + ");
}

/// A history holds the subjects of thousands of reports, and needs only the quantiles.
void drop_iteration_values(BenchmarkSample& sample) {
  for (auto& [name, series] : sample.metrics) series.values = std::vector<double>();
  for (WorkTotal& total : sample.work) total.time_ns.values = std::vector<double>();
}

void append_with_phases(const Benchmark& benchmark, std::vector<Subject>& subjects) {
  Subject whole{benchmark};
  whole.samples.clear();
  std::vector<Subject> parts{whole};
  for (BenchmarkSample sample : benchmark.samples) {
    const std::vector<Phase> phases = std::exchange(sample.phases, {});
    drop_iteration_values(sample);
    parts.front().samples.push_back(sample);
    if (benchmark.failed()) continue;
    for (const Phase& phase : phases) {
      auto part = std::find_if(parts.begin() + 1, parts.end(), [&](const Subject& s) { return s.phase == phase.name; });
      if (part == parts.end()) {
        part = parts.insert(part, whole);
        part->kind = SubjectKind::phase;
        part->name += std::string(kPhaseInfix) + phase.name;
        part->phase = phase.name;
        part->in_iteration = phase.in_iteration;
        part->bytes = part->flops = std::nullopt;
      }
      sample.metrics = phase.metrics;
      drop_iteration_values(sample);
      part->samples.push_back(sample);
    }
  }
  std::move(parts.begin(), parts.end(), std::back_inserter(subjects));
}

}  // namespace

std::vector<Subject> subjects_of(const Run& run) {
  std::vector<Subject> subjects;
  for (const Benchmark& benchmark : run.benchmarks) append_with_phases(benchmark, subjects);
  if (run.benchmarks.empty()) subjects = recorded_subjects(run);
  for (Subject& subject : subjects) {
    subject.gpu_model = distinct_facts(run, subject.devices, &Device::name);
    subject.gpu_uuids = distinct_facts(run, subject.devices, &Device::uuid);
  }
  return subjects;
}

const std::vector<std::string>& gated_metrics() {
  using namespace metric;
  static const std::vector<std::string> metrics{kKernel,       kUpload, kDownload, kDeviceCopy, kMemset,
                                                kTransferCost, kSpan,   kWall,     kRealTime,   kUntracedBatch};
  return metrics;
}

std::string_view metric_of(const Work& work) {
  if (work.kind == WorkKind::memset) return metric::kMemset;
  if (work.kind != WorkKind::copy) return metric::kKernel;
  if (is_upload(work.copy)) return metric::kUpload;
  if (is_download(work.copy)) return metric::kDownload;
  return work.copy == CopyKind::HtoH || work.copy == CopyKind::unknown ? "" : metric::kDeviceCopy;
}

bool counts_toward(const Work& work, std::string_view metric) {
  if (metric == metric::kTransferCost) return is_upload(work.copy) || is_download(work.copy);
  return is_host_time(metric) || metric == metric::kUntracedBatch || metric == metric_of(work);
}

bool is_host_time(std::string_view metric) { return metric == metric::kWall || metric == metric::kSpan; }

bool is_pageable(const Work& work) {
  return work.source == MemoryKind::pageable || work.destination == MemoryKind::pageable;
}

std::optional<double> typical_ns(const Subject& subject, std::string_view metric) {
  std::vector<double> medians;
  for (const BenchmarkSample& sample : subject.samples) {
    if (const auto found = sample.metrics.find(metric); found != sample.metrics.end()) {
      medians.push_back(found->second.median);
    }
  }
  return medians.empty() ? std::nullopt : std::optional(median_of(std::move(medians)));
}

double dma_ns_of(const Subject& subject) {
  return typical_ns(subject, metric::kUpload).value_or(0) + typical_ns(subject, metric::kDownload).value_or(0);
}

std::optional<double> transfer_share_of(const Subject& subject) {
  const double transfer = typical_ns(subject, metric::kTransferCost).value_or(dma_ns_of(subject));
  const double both = transfer + typical_ns(subject, metric::kKernel).value_or(0);
  return both > 0 ? std::optional(transfer / both) : std::nullopt;
}

std::string failure_text(const Subject& subject) {
  return subject.error.empty() ? "gave a wrong result" : "failed: " + subject.error;
}

std::string loss_text(const Run& run) {
  std::vector<std::string> causes;
  causes.reserve(run.loss.size());
  for (const auto& [cause, count] : run.loss) causes.push_back(fmt::format("{} {}", cause, count));
  return "lost records (" + join(causes, ", ") + ")";
}

}  // namespace gpuwork
