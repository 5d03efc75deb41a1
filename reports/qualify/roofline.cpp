#include "reports/qualify/roofline.hpp"

#include <algorithm>

#include "reports/base/lists.hpp"
#include "reports/model/counter_names.hpp"
#include "reports/qualify/counter_match.hpp"
#include "reports/qualify/kernel_bound.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {
namespace {

/// The launches of one kernel in one shape, in one row or in a whole recording.
struct Launches {
  Index device = kNone;
  double total_ns = 0;
  std::int64_t count = 0;

  void add(const Launches& more) {
    if (more.count > 0) *this = {more.device, total_ns + more.total_ns, count + more.count};
  }
};

using LaunchesByShape = std::map<std::optional<LaunchShape>, Launches>;

class RooflineBuilder {
 public:
  RooflineBuilder(const Run& run, const std::vector<Limit>& limits, const CodeBoundary& code) : run_(run), code_(code) {
    for (Index device = 0; device < std::ssize(run.devices); ++device) {
      roofline_.roofs.push_back(
          {device, best_known_ceilings(run, limits, device), theoretical_ceilings(run.devices[device])});
    }
    for (const KernelCounters& counters : run.counters)
      counters_[{counters.benchmark, counters.kernel}].push_back(&counters);
  }

  void add_row(const Benchmark& benchmark, const BenchmarkSummary& row) {
    if (benchmark.failed() || benchmark.devices.empty()) return;
    std::map<std::string_view, LaunchesByShape> kernels;
    for (const WorkSummary& total : row.work) {
      if (total.work.kind != WorkKind::kernel) continue;
      kernels[total.work.name][total.work.shape].add({benchmark.devices.front(), total.time_ns.median, total.count});
    }
    // What a row declares cannot be divided among several kernels or shapes.
    for (const auto& [name, shapes] : kernels)
      add(name, shapes, benchmark.name, kernels.size() == 1 && shapes.size() == 1 ? &benchmark : nullptr);
  }

  void add_recording() {
    const Timeline& timeline = run_.timeline;
    std::vector<Launches> totals(timeline.works.size());
    for (std::size_t i = 0; i < timeline.operations.size(); ++i) {
      totals[timeline.operations.work[i]].add(
          {timeline.stream_of(i).device, static_cast<double>(timeline.operations.duration_ns[i]), 1});
    }
    // A shape whose launches a filter has taken away stays, since counters may be its own.
    std::map<std::string_view, LaunchesByShape> kernels;
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const Work& work = timeline.works[i];
      if (work.kind == WorkKind::kernel) kernels[work.name][work.shape].add(totals[i]);
    }
    for (const auto& [name, shapes] : kernels) add(name, shapes, {}, nullptr);
    std::ranges::stable_sort(roofline_.kernels, std::greater{}, &KernelRoofline::total_ns);
  }

  Roofline take() { return std::move(roofline_); }

 private:
  void add(std::string_view name, const LaunchesByShape& shapes, const std::string& row, const Benchmark* declared) {
    auto counted = value_at(counters_, Key(row, name)).value_or(std::vector<const KernelCounters*>{});
    const auto lacks_shape = [](const KernelCounters* counters) { return !counters->shape; };
    const bool has_shapeless = std::ranges::any_of(counted, lacks_shape);
    // The pass that gave those ignored the windows, outside which the kernel may have had any shape.
    if (has_windows(run_)) std::erase_if(counted, lacks_shape);
    const auto matched = match_counters(transformed(shapes, &LaunchesByShape::value_type::first), counted);
    auto sets = matched.begin();
    for (const auto& [shape, launches] : shapes) {
      const std::vector<const KernelCounters*>& own = *sets++;
      if (launches.count <= 0 || launches.device == kNone) continue;
      KernelRoofline kernel{.kernel = std::string(name),
                            .benchmark = row,
                            .device = launches.device,
                            .shape = shape,
                            .shares_name = shapes.size() > 1 || own.size() > 1,
                            .time_ns = launches.total_ns / static_cast<double>(launches.count),
                            .total_ns = launches.total_ns};
      if (shape) kernel.occupancy = theoretical_occupancy(*shape, run_.devices[launches.device]);
      if (own.empty()) {
        KernelRoofline& judged = add_judged(std::move(kernel), declared);
        if (has_shapeless && judged.reason.empty()) judged.reason = "its counters may be of another launch shape";
      } else {
        add_counted(kernel, own, declared);
      }
    }
  }

  void add_counted(const KernelRoofline& timed, const std::vector<const KernelCounters*>& sets,
                   const Benchmark* declared) {
    for (const KernelCounters* counters : sets) {
      KernelRoofline kernel = timed;
      kernel.counters = counters->values;
      kernel.counted_launches = counters->launches;
      kernel.variant = counters->variant;
      kernel.instructions_counted = !counters->code.empty();
      kernel.causes = find_causes(*counters, code_);
      // A trace does not tell the variants apart.
      if (sets.size() > 1) kernel.time_ns = counter_in(kernel.counters, counter::kTime).value_or(kernel.time_ns);
      add_judged(std::move(kernel), sets.size() == 1 ? declared : nullptr);
    }
  }

  KernelRoofline& add_judged(KernelRoofline kernel, const Benchmark* declared) {
    judge_kernel(kernel, declared, run_.devices[kernel.device], roofline_.roofs[kernel.device]);
    return roofline_.kernels.emplace_back(std::move(kernel));
  }

  using Key = std::pair<std::string_view, std::string_view>;  ///< The row and the kernel.

  const Run& run_;
  const CodeBoundary& code_;
  std::map<Key, std::vector<const KernelCounters*>> counters_;
  Roofline roofline_;
};

}  // namespace

Roofline find_roofline(const Run& run, const std::vector<BenchmarkSummary>& rows, const std::vector<Limit>& limits,
                       const CodeBoundary& code) {
  RooflineBuilder builder(run, limits, code);
  for (std::size_t i = 0; i < rows.size(); ++i) builder.add_row(run.benchmarks[i], rows[i]);
  if (rows.empty()) builder.add_recording();
  return builder.take();
}

}  // namespace gpuwork
