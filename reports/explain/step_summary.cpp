#include <algorithm>
#include <tuple>
#include <utility>

#include "reports/explain/steps.hpp"

namespace gpuwork {
namespace {

StepFigure step_figure(const std::vector<double>& values) { return {median_of(values), quantile(values, 0.95)}; }

std::vector<StepKernel> kernels_per_step(const Steps& steps) {
  std::vector<std::vector<double>> counts(steps.names.size()), times(steps.names.size());
  for (const Step& step : steps.steps) {
    for (const KernelInStep& kernel : step.kernels) {
      counts[kernel.name].push_back(kernel.count);
      times[kernel.name].push_back(static_cast<double>(kernel.ns));
    }
  }
  std::vector<StepKernel> kernels;
  for (std::size_t name = 0; name < counts.size(); ++name) {
    // With fewer, even the 95th percentile is 0.
    if (20 * counts[name].size() < steps.steps.size() || counts[name].empty()) continue;
    counts[name].resize(steps.steps.size());
    times[name].resize(steps.steps.size());
    kernels.push_back(
        {steps.names[name], median_of(std::move(counts[name])), step_figure(std::exchange(times[name], {}))});
  }
  std::sort(kernels.begin(), kernels.end(), [](const StepKernel& a, const StepKernel& b) {
    return std::tie(b.total_ns.median, a.name) < std::tie(a.total_ns.median, b.name);
  });
  return kernels;
}

}  // namespace

std::optional<StepSummary> summarize_steps(const Steps& steps) {
  if (steps.steps.empty()) return std::nullopt;
  StepSummary summary{.source = steps.source,
                      .range = steps.range,
                      .count = std::ssize(steps.steps),
                      .left_out = steps.left_out,
                      .kernels = kernels_per_step(steps)};
  const auto add = [&](const char* key, std::int64_t (*value)(const Step&)) {
    std::vector<double> values;
    values.reserve(steps.steps.size());
    for (const Step& step : steps.steps) values.push_back(static_cast<double>(value(step)));
    summary.metrics[key] = step_figure(values);
  };
  add(metric::kWall, [](const Step& step) { return step.time.length(); });
  add(metric::kKernel, [](const Step& step) { return step.kernel_ns; });
  add(metric::kBusy, [](const Step& step) { return step.busy_ns; });
  add(metric::kUpload, [](const Step& step) { return step.upload_ns; });
  add(metric::kDownload, [](const Step& step) { return step.download_ns; });
  add("idle_ns", [](const Step& step) { return std::max<Ns>(step.time.length() - step.busy_ns, 0); });
  add("kernel_count", [](const Step& step) { return step.kernel_count; });
  return summary;
}

}  // namespace gpuwork
