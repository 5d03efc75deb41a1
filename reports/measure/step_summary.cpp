#include "reports/measure/step_summary.hpp"

#include <algorithm>

#include <numeric>
#include "reports/measure/groupings.hpp"
#include "reports/measure/sampled_graphs.hpp"
#include "reports/measure/totals_series.hpp"

namespace gpuwork {
namespace {

StepFigure step_figure(const std::vector<double>& values) {
  return {median_of(values), quantile(values, 0.95),
          std::reduce(values.begin(), values.end()) / static_cast<double>(values.size())};
}

std::vector<StepKernel> kernels_per_step(const TotalsSeries& series, const WorkNames& names) {
  std::vector<StepKernel> kernels;
  for (const auto& [name, work] : series.by_work()) {
    // With fewer, even the 95th percentile is 0.
    if (name == kNone || 20 * std::ssize(work.count) < series.size()) continue;
    kernels.push_back(
        {std::string(names.names[name]), median_of(series.values(work.count)), step_figure(series.values(work.ns))});
  }
  std::ranges::stable_sort(kernels, std::greater<>(), [](const StepKernel& kernel) { return kernel.total_ns.median; });
  return kernels;
}

}  // namespace

std::optional<StepSummary> summarize_steps(const Run& run, const Steps& steps) {
  if (steps.steps.empty()) return std::nullopt;
  const WorkNames names(run.timeline);
  std::vector<Index> keys = names.of_work;
  for (std::size_t work = 0; work < keys.size(); ++work) {
    if (run.timeline.works[work].kind != WorkKind::kernel) keys[work] = kNone;
  }
  const Meter meter(run, {.devices_together = true, .work_keys = std::move(keys)});
  TotalsSeries series;
  std::vector<double> idle, kernel_counts;
  const std::vector<const Step*> timed = steps_traced_whole(run.timeline, steps);
  for (const Step* each : timed) {
    const Step& step = *each;
    const Totals totals = meter.measure(step.operations);
    series.add(totals, step.wall_ns);
    idle.push_back(static_cast<double>(std::max<Ns>(step.wall_ns - totals.busy_ns, 0)));
    kernel_counts.push_back(static_cast<double>(totals.kernel_count));
  }
  StepSummary summary{.source = steps.source,
                      .range = steps.range,
                      .count = std::ssize(timed),
                      .left_out = steps.left_out + std::ssize(steps.steps) - std::ssize(timed),
                      .metrics = {{"idle_ns", step_figure(idle)}, {"kernel_count", step_figure(kernel_counts)}},
                      .kernels = kernels_per_step(series, names),
                      .processes = std::ssize(steps.times),
                      .other_loops = steps.other_loops};
  for (const char* key : {metric::kWall, metric::kKernel, metric::kBusy, metric::kUpload, metric::kDownload}) {
    summary.metrics[key] = step_figure(series.values(key));
  }
  return summary;
}

}  // namespace gpuwork
