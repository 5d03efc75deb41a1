#include "reports/gate/recording.hpp"

#include <cmath>

#include "reports/gate/measurement_list.hpp"
#include "reports/measure/sampled_graphs.hpp"

namespace gpuwork {
namespace {

/// Lets one kernel's launches in sampled graphs stand for the `unseen` ones too.
void scale_up(const Timeline& timeline, const KernelSum& unseen, Totals& totals) {
  double seen = 0;
  for (const auto& [work, sum] : totals.by_work)
    seen += timeline.works[work].sampled_graph != 0 ? static_cast<double>(sum.count) : 0;
  for (auto& [work, sum] : totals.by_work) {
    if (timeline.works[work].sampled_graph == 0) continue;
    const double share = static_cast<double>(sum.count) / seen;
    sum.count += std::llround(share * static_cast<double>(unseen.count));
    sum.ns += std::llround(share * static_cast<double>(unseen.total_ns));
  }
  totals.kernel_count += unseen.count;
  totals.kernel_ns += unseen.total_ns;
}

void add_kernel_rows(const Meter& meter, const WorkNames& names, MeasurementList& list) {
  const Run& run = meter.run();
  const Timeline& timeline = run.timeline;
  const auto repetition_of = [&](Index launch) { return run.processes[timeline.stream_of(launch).process].repetition; };
  std::vector<KernelSums> unseen(run.repetitions.size());
  for (Index repetition = 0; has_sampled_graphs(timeline) && repetition < std::ssize(unseen); ++repetition) {
    GraphSamples samples;
    samples.add(timeline, [&](Index launch) { return repetition_of(launch) == repetition; });
    unseen[repetition] = samples.take_unseen_kernels();
  }
  const std::vector<Group> kernels = kernels_by_name(timeline, names);
  for (std::size_t name = 0; name < kernels.size(); ++name) {
    std::map<Index, Group> launches;
    for (const Index launch : kernels[name]) launches[repetition_of(launch)].push_back(launch);
    for (const auto& [repetition, own] : launches) {
      Totals totals = meter.measure(own);
      const auto more = unseen[repetition].find(std::string(names.names[name]));
      if (more != unseen[repetition].end()) scale_up(timeline, more->second, totals);
      list.add_totals(MeasurementKind::kernel, names.names[name], repetition, totals);
    }
  }
}

}  // namespace

std::vector<Measurement> recorded_measurements(const Run& run, const RunFilter& filter) {
  const Timeline& timeline = run.timeline;
  if (timeline.operations.size() == 0 && program_failure(run).empty()) return {};
  const Meter meter(run, {.work_keys = work_positions(timeline), .sampled_as_whole = true});
  const Meter any_device(run, {.devices_together = true});
  MeasurementList list(run);
  const std::vector<Group> repetitions = operations_by_repetition(run);
  for (Index repetition = 0; repetition < std::ssize(repetitions); ++repetition) {
    const Group& operations = repetitions[repetition];
    if (operations.empty()) continue;
    Metrics& metrics =
        list.add_totals(MeasurementKind::total, kTotalRow, repetition, meter.measure(operations)).metrics;
    metrics[metric::kSpan] = single(static_cast<double>(any_device.measure(operations).span_ns));
    if (const auto wall_ns = run.repetitions[repetition].wall_ns)
      metrics[metric::kWall] = single(static_cast<double>(*wall_ns));
  }
  RangeMeter range_meter(meter, filter);
  for (const auto& [key, ranges] : ranges_by_name_and_repetition(run)) {
    const auto [name, repetition] = key;
    const RangeTotals totals = range_meter.measure(ranges);
    list.add_totals(MeasurementKind::range, timeline.names[name], repetition, totals, name).metrics[metric::kWall] =
        single(static_cast<double>(totals.host_ns));
  }
  const WorkNames names(timeline);
  if (has_sampled_graphs(timeline)) {
    add_kernel_rows(Meter(run, {.work_keys = work_positions(timeline)}), names, list);
  } else {
    add_kernel_rows(meter, names, list);
  }
  std::vector<Measurement> measurements = list.finish(kTotalRow, metric::kSpan);
  measurements.front().error = program_failure(run);
  return measurements;
}

}  // namespace gpuwork
