#include "reports/measure/work_summary.hpp"

#include <algorithm>
#include <numeric>

#include "reports/measure/sampled_graphs.hpp"

namespace gpuwork {
namespace {

KernelSummary summarize_launches(std::string_view name, std::vector<Ns> durations) {
  KernelSummary row{.name = std::string(name),
                    .count = std::ssize(durations),
                    .total_ns = std::reduce(durations.begin(), durations.end())};
  const auto upper = durations.begin() + row.count / 2;
  std::ranges::nth_element(durations, upper);
  const Ns lower = row.count % 2 == 0 ? *std::max_element(durations.begin(), upper) : *upper;
  row.median_ns = (lower + *upper) / 2;
  row.min_ns = std::ranges::min(durations);
  row.max_ns = std::ranges::max(durations);
  return row;
}

/// A kernel has a set of counters for each benchmark that launches it, and for each shape.
std::map<std::string_view, std::map<std::string, double>> counters_by_kernel(const Run& run) {
  std::map<std::string_view, std::map<std::string, double>> means, launches;
  for (const KernelCounters& counters : run.counters) {
    const double weight = std::max(static_cast<double>(counters.launches), 1.0);
    for (const auto& [name, value] : counters.values) {
      double& mean = means[counters.kernel][name];
      mean += (value - mean) * (weight / (launches[counters.kernel][name] += weight));
    }
  }
  return means;
}

}  // namespace

std::vector<DeviceSummary> summarize_devices(const Meter& meter) {
  const std::vector<Group> groups = operations_by_device(meter.run());
  std::vector<DeviceSummary> devices;
  for (Index position = 0; position < std::ssize(groups); ++position) {
    if (groups[position].empty()) continue;
    const Device& device = meter.run().devices[position];
    devices.push_back({meter.measure(groups[position]), position, device.id, device.name, device.uuid, device.host});
  }
  return devices;
}

std::vector<KernelSummary> summarize_kernels(const Run& run, const std::function<bool(Index)>& keep) {
  const Timeline& timeline = run.timeline;
  const WorkNames names(timeline);
  // In one pass: going through the columns kernel by kernel would miss the cache at every launch.
  std::vector<std::vector<Ns>> durations(names.names.size());
  for (Index i = 0; i < std::ssize(timeline.operations); ++i) {
    if (timeline.work_of(i).kind == WorkKind::kernel && (!keep || keep(i)))
      durations[names.of_work[timeline.operations.work[i]]].push_back(timeline.operations.duration_ns[i]);
  }
  GraphSamples samples;
  samples.add(timeline, keep);
  const KernelSums unseen = samples.take_unseen_kernels();
  auto counters = counters_by_kernel(run);
  std::vector<KernelSummary> kernels;
  for (std::size_t i = 0; i < durations.size(); ++i) {
    if (durations[i].empty()) continue;
    kernels.push_back(summarize_launches(names.names[i], std::move(durations[i])));
    KernelSummary& row = kernels.back();
    row.counters = std::move(counters[names.names[i]]);
    if (const auto more = unseen.find(row.name); more != unseen.end()) {
      row.count += more->second.count;
      row.total_ns += more->second.total_ns;
      row.scaled = true;
    }
  }
  std::ranges::sort(kernels, [](const KernelSummary& a, const KernelSummary& b) {
    return std::tie(b.total_ns, a.name) < std::tie(a.total_ns, b.name);
  });
  return kernels;
}

void KernelTotal::merge(const KernelSummary& more) {
  min_ns = count == 0 ? more.min_ns : std::min(min_ns, more.min_ns);
  max_ns = std::max(max_ns, more.max_ns);
  count += more.count;
  total_ns += more.total_ns;
  scaled = scaled || more.scaled;
}

std::vector<RangeSummary> summarize_ranges(const Meter& meter, const RunFilter& filter) {
  const Timeline& timeline = meter.run().timeline;
  RangeMeter range_meter(meter, filter);
  std::vector<RangeSummary> rows;
  for (const Group& ranges : ranges_by_name(timeline)) {
    rows.push_back({range_meter.measure(ranges), timeline.names[timeline.ranges.name[ranges.front()]],
                    std::string(domain_of(timeline, ranges.front())), std::ssize(ranges)});
  }
  return rows;
}

std::map<std::string, std::string> launching_ranges(const Timeline& timeline) {
  const Operations& operations = timeline.operations;
  std::vector<std::map<Index, Ns>> of_work(timeline.works.size());
  for (std::size_t i = 0; i < operations.size(); ++i) {
    if (operations.range[i] == kNone || timeline.work_of(i).kind != WorkKind::kernel) continue;
    of_work[operations.work[i]][timeline.ranges.name[operations.range[i]]] += operations.duration_ns[i];
  }
  std::map<std::string_view, std::map<std::string_view, Ns>> of_kernel;
  for (std::size_t work = 0; work < of_work.size(); ++work) {
    for (const auto& [name, ns] : of_work[work]) of_kernel[timeline.works[work].name][timeline.names[name]] += ns;
  }
  std::map<std::string, std::string> launchers;
  for (const auto& [kernel, times] : of_kernel) {
    const auto less_time = [](const auto& a, const auto& b) { return a.second < b.second; };
    launchers.emplace(kernel, std::max_element(times.begin(), times.end(), less_time)->first);
  }
  return launchers;
}

}  // namespace gpuwork
