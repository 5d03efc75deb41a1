#include "reports/qualify/hardware_comparison.hpp"

#include <algorithm>
#include <cmath>

#include "reports/base/lists.hpp"
#include "reports/model/counter_names.hpp"
#include "reports/qualify/kernel_bound.hpp"
#include "reports/qualify/qualification.hpp"
#include "reports/qualify/row_facts.hpp"
#include "reports/qualify/tensor_format.hpp"

namespace gpuwork {
namespace {

constexpr double kLeastCounterChange = 0.05;
/// The memory counters also see the page tables, the driver and what earlier kernels left in the cache.
constexpr double kLeastByteChange = 1 << 20;
constexpr double kLeastShareOfRatio = 0.9;
/// No GPU makes a launch's fixed cost, or a small copy, much shorter.
constexpr double kLeastScalingNs = 20'000;

using KernelKey = std::pair<std::string_view, std::string_view>;

template <class Entry>
struct KernelPair {
  const Entry *before, *after;
  std::optional<LaunchShape> shape;  ///< Where the name does not tell the pair from others.
};

/// In the order of `changed`. A kernel's only shape on each side makes a pair, whatever it is. Of several, those do
/// that alone have their grid and block, or else their whole shape.
template <class Entry>
std::vector<KernelPair<Entry>> pair_kernels(const std::vector<Entry>& base, const std::vector<Entry>& changed) {
  enum Detail : std::uint8_t { kName, kDimensions, kWhole };
  const auto key_of = [](const Entry& entry, Detail detail) {
    std::optional<LaunchShape> shape = detail == kName ? std::nullopt : entry.shape;
    if (shape && detail == kDimensions) shape = LaunchShape{shape->grid, shape->block};
    return std::tuple(KernelKey(entry.benchmark, entry.kernel), detail, shape, detail == kWhole ? entry.variant : 0);
  };
  std::map<decltype(key_of(Entry{}, kName)), std::pair<std::vector<const Entry*>, int>> sides;
  for (const Detail detail : {kName, kDimensions, kWhole}) {
    for (const Entry& entry : base) sides[key_of(entry, detail)].first.push_back(&entry);
    for (const Entry& entry : changed) ++sides[key_of(entry, detail)].second;
  }
  std::vector<KernelPair<Entry>> pairs;
  for (const Entry& after : changed) {
    for (const Detail detail : {kName, kDimensions, kWhole}) {
      const auto& [before, after_count] = sides[key_of(after, detail)];
      if (before.size() != 1 || after_count != 1) continue;
      pairs.push_back({before.front(), &after, detail == kName ? std::nullopt : after.shape});
      break;
    }
  }
  return pairs;
}

bool counter_changed(std::string_view name, double base, double changed) {
  const double difference = std::abs(changed - base);
  if (name == counter::kTime) return false;  // The timing says that better.
  if (name.find(".pct") != std::string_view::npos) return difference > 100 * kLeastCounterChange;
  if (name.starts_with("dram__bytes") && difference < kLeastByteChange) return false;
  return difference > kLeastCounterChange * std::abs(base);
}

std::vector<CounterChange> find_counter_changes(const Run& base, const Run& changed) {
  std::vector<CounterChange> changes;
  for (const auto& [before, after, shape] : pair_kernels(base.counters, changed.counters)) {
    for (const auto& [name, value] : after->values) {
      const auto old = before->values.find(name);
      if (old == before->values.end() || !counter_changed(name, old->second, value)) continue;
      changes.push_back({after->benchmark, after->kernel, name, old->second, value, shape});
    }
  }
  return changes;
}

bool has_one_model(const Run& run) {
  return !run.devices.empty() &&
         std::ranges::all_of(run.devices, [&](const Device& device) { return device.name == run.devices[0].name; });
}

struct ScalingSide {
  std::vector<BenchmarkSummary> rows;
  Roofline roofline;

  explicit ScalingSide(const Run& run) : rows(summarize_benchmarks(run)), roofline(qualify(run, rows).roofline) {}
};

/// Measured over measured, or else theoretical over theoretical: never one over the other.
std::optional<double> ceiling_ratio(const Roof& base, const Roof& changed, std::optional<double> Ceilings::*which) {
  const auto measured = [&](const Roof& roof) { return roof.ceilings.*which != roof.theoretical.*which; };
  const auto kind = measured(base) && measured(changed) ? &Roof::ceilings : &Roof::theoretical;
  const auto before = base.*kind.*which;
  const auto after = changed.*kind.*which;
  return before && after ? std::optional(*after / *before) : std::nullopt;
}

/// Only of measured limits: GPUs with one theoretical value may have other power limits.
std::optional<double> tensor_ratio(const Roof& base, const Roof& changed, const std::string& format) {
  const auto before = value_at(base.ceilings.tensor_flops_per_second, format);
  const auto after = value_at(changed.ceilings.tensor_flops_per_second, format);
  return before && after ? std::optional(*after / *before) : std::nullopt;
}

void add_speedup(Speedup row, std::optional<double> ratio, std::vector<Speedup>& speedups) {
  if (!ratio) return;
  row.limit_ratio = *ratio;
  row.lags = row.speedup < kLeastShareOfRatio * *ratio;
  if (!row.lags) row.reason.clear();
  speedups.push_back(std::move(row));
}

/// A kernel that mostly moves data should follow the memory even where it waits.
bool moves_data(const KernelRoofline& kernel, const std::vector<BenchmarkSummary>& rows) {
  if (kernel.bound == KernelBound::memory) {
    return kernel.unit == GpuUnit::memory || counter_in(kernel.counters, counter::kMemoryPercent, 0.01) >= kBoundShare;
  }
  if (kernel.bound == KernelBound::compute) return false;
  if (kernel.bytes_per_second) return kernel.flops_per_byte < 1.0;
  const auto row = std::ranges::find(rows, kernel.benchmark, &BenchmarkSummary::name);
  return row != rows.end() && row->bandwidth && !row->flops_per_second;
}

bool is_tensor_limit(const KernelRoofline& kernel) { return kernel.benchmark.starts_with("limit_tensor/"); }

/// By row, since the library has other kernels for each architecture.
void add_tensor_limits(const ScalingSide& base, const ScalingSide& changed, std::vector<Speedup>& speedups) {
  for (const KernelRoofline& after : changed.roofline.kernels) {
    if (!is_tensor_limit(after)) continue;
    const auto before = std::ranges::find(base.roofline.kernels, after.benchmark, &KernelRoofline::benchmark);
    if (before == base.roofline.kernels.end() || after.total_ns <= 0) continue;
    add_speedup(
        {after.benchmark, {}, before->total_ns / after.total_ns, tensor_title(after.tensor_format)},
        tensor_ratio(base.roofline.roofs[before->device], changed.roofline.roofs[after.device], after.tensor_format),
        speedups);
  }
}

void add_kernel_speedup(const KernelPair<KernelRoofline>& pair, const ScalingSide& base, const ScalingSide& changed,
                        std::vector<Speedup>& speedups) {
  const KernelRoofline& before = *pair.before;
  const KernelRoofline& after = *pair.after;
  const KernelRoofline& known = before.counters.empty() && !after.counters.empty() ? after : before;
  if (is_tensor_limit(after)) return;
  if (known.unit == GpuUnit::tensor) {
    return add_speedup(
        {.benchmark = after.benchmark,
         .kernel = after.kernel,
         .speedup = before.time_ns / after.time_ns,
         .limit = tensor_title(known.tensor_format),
         .reason = after.bound == KernelBound::latency ? after.reason : "",
         .shape = pair.shape},
        tensor_ratio(base.roofline.roofs[before.device], changed.roofline.roofs[after.device], known.tensor_format),
        speedups);
  }
  const auto ratio = [&](std::optional<double> Ceilings::*which) {
    return ceiling_ratio(base.roofline.roofs[before.device], changed.roofline.roofs[after.device], which);
  };
  const auto memory = ratio(&Ceilings::memory_bytes_per_second);
  const auto arithmetic = ratio(known.fp64 ? &Ceilings::fp64_flops_per_second : &Ceilings::fp32_flops_per_second);
  // Where no limit is known to hold it back, the lesser ratio is the least that it should gain.
  const bool at_a_limit = known.bound == KernelBound::memory || known.bound == KernelBound::compute;
  const bool by_memory = moves_data(known, base.rows) || (!at_a_limit && memory < arithmetic);
  Speedup row{after.benchmark, after.kernel, before.time_ns / after.time_ns, by_memory ? "memory" : "SMs"};
  row.shape = pair.shape;
  if (known.bound == KernelBound::compute && known.unit) row.limit = known.fp64 ? "FP64" : "FP32";
  if (after.bound == KernelBound::latency) row.reason = after.reason;
  add_speedup(std::move(row), by_memory ? memory : arithmetic, speedups);
}

std::vector<Speedup> find_speedups(const ScalingSide& base, const ScalingSide& changed) {
  std::vector<Speedup> speedups;
  for (const auto& pair : pair_kernels(base.roofline.kernels, changed.roofline.kernels)) {
    if (pair.before->time_ns >= kLeastScalingNs && pair.after->time_ns > 0)
      add_kernel_speedup(pair, base, changed, speedups);
  }
  add_tensor_limits(base, changed, speedups);
  for (const BenchmarkSummary& after : changed.rows) {
    const auto before = std::ranges::find(base.rows, after.name, &BenchmarkSummary::name);
    if (before == base.rows.end() || after.kernel_count != 0 || !before->bandwidth || !after.bandwidth) continue;
    // Only a copy that the limit held back can be expected to follow it.
    if (before->bandwidth->share_of_limit.value_or(0) < 0.6) continue;
    const bool within = after.bandwidth->path == "memory";
    add_speedup({after.name,
                 {},
                 after.bandwidth->bytes_per_second / before->bandwidth->bytes_per_second,
                 within ? "memory" : "link"},
                ceiling_ratio(base.roofline.roofs.front(), changed.roofline.roofs.front(),
                              within ? &Ceilings::memory_bytes_per_second : &Ceilings::link_bytes_per_second),
                speedups);
  }
  return speedups;
}

}  // namespace

HardwareComparison compare_hardware(const Run& base, const Run& changed) {
  HardwareComparison comparison{.counter_changes = find_counter_changes(base, changed)};
  if (has_one_model(base) && has_one_model(changed) && base.devices[0].name != changed.devices[0].name) {
    comparison.speedups = find_speedups(ScalingSide(base), ScalingSide(changed));
  }
  return comparison;
}

}  // namespace gpuwork
