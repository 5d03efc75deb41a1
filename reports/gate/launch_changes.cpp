#include "reports/gate/launch_changes.hpp"

#include <algorithm>
#include <cmath>

#include "reports/base/lists.hpp"
#include "reports/gate/comparison_rows.hpp"
#include "reports/gate/ratio.hpp"

namespace gpuwork {
namespace {

/// Of a row's change, which may also come from its other kernels or from more launches.
constexpr double kLeastPartOfRow = 0.2;

struct LaunchTimes {
  std::vector<double> counts, ns;  ///< For each repetition, its launches and the time of one.
};

std::map<std::string_view, LaunchTimes> launch_times(const Measurement& measurement) {
  std::map<std::string_view, LaunchTimes> kernels;
  for (const RepetitionFigures& repetition : measurement.repetitions) {
    std::map<std::string_view, NamedWork> sums;
    for (const WorkAmount& amount : repetition.work) {
      if (amount.work->kind != WorkKind::kernel || amount.count <= 0 || amount.ns <= 0) continue;
      NamedWork& sum = sums[amount.work->name];
      sum = {sum.count + static_cast<double>(amount.count), sum.ns + amount.ns};
    }
    for (const auto& [name, sum] : sums) {
      kernels[name].counts.push_back(sum.count);
      kernels[name].ns.push_back(sum.ns / sum.count);
    }
  }
  return kernels;
}

bool is_moved_kernel_time(const ComparedMetric& row) {
  return (row.kind == MeasurementKind::kernel || row.kind == MeasurementKind::benchmark) &&
         row.metric == metric::kKernel && row.moved() && row.cause != Cause::machine;
}

}  // namespace

std::vector<LaunchChange> find_launch_changes(const std::vector<MeasurementPair>& pairs,
                                              const std::vector<std::vector<ComparedMetric>>& rows) {
  std::vector<std::pair<double, LaunchChange>> found;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const auto row = std::ranges::find_if(rows[i], is_moved_kernel_time);
    if (row == rows[i].end()) continue;
    const Measurement &base = *pairs[i].base, &changed = *pairs[i].changed;
    if (changed.failed() || known_to_differ(base.gpu_model, changed.gpu_model)) continue;
    const double of_row = row->new_ns.value_or(0) - row->base_ns.value_or(0);
    const auto base_times = launch_times(base);
    for (const auto& [kernel, after] : launch_times(changed)) {
      const auto before = value_at(base_times, kernel);
      if (!before) continue;
      LaunchChange change{std::string(kernel), changed.recorded() ? "" : changed.name, base.recorded() ? "" : base.name,
                          geometric_mean_of(before->ns), geometric_mean_of(after.ns)};
      const double ns = (change.new_ns - change.base_ns) * std::min(mean_of(before->counts), mean_of(after.counts));
      if (ns / of_row >= kLeastPartOfRow) found.emplace_back(std::abs(ns), std::move(change));
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const auto& each) { return std::pair(each.second.slower(), each.first); });
  return transformed(found, [](const auto& each) { return each.second; });
}

}  // namespace gpuwork
