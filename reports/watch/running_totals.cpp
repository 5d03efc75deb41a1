#include "reports/watch/running_totals.hpp"

#include <algorithm>

#include "reports/journal/loss.hpp"
#include "reports/measure/groupings.hpp"

namespace gpuwork {
namespace {

/// A program may make new graphs without end.
constexpr std::size_t kMostSampledGraphs = 10'000;
constexpr std::size_t kMostWindows = 1000;

}  // namespace

void RunningTotals::add(const Run& segment) {
  const Timeline& timeline = segment.timeline;
  const Meter meter(segment, {.work_keys = work_positions(timeline)});
  JobTotals more{.loss = segment.loss};
  more.loss.erase(loss::kStuckWork);  // It may still end.
  if (!always_traced_) add_windows(segment);
  Totals all;
  for (const Group& of_device : operations_by_device(segment)) {
    if (of_device.empty()) continue;
    all.merge(meter.measure(of_device));
    add_time_since_last(segment, of_device, more);
  }
  more.kernel_count = all.kernel_count;
  more.graph_count = all.graph_count;
  more.copy_count = all.all_copies().count;
  more.copy_bytes = all.all_copies().bytes.value_or(0);
  more.compute_ns = all.split_ns.compute;
  more.overlap_ns = all.split_ns.overlap;
  more.transfer_ns = all.split_ns.transfer;
  more.idle_ns = std::max<Ns>(more.idle_ns + all.split_ns.idle, 0);
  more.transfer_cost_ns = all.transfer_cost_ns;
  for (const auto& [work, sum] : all.by_work) {
    if (timeline.works[work].kind == WorkKind::kernel)
      more.kernels[timeline.works[work].name].merge({sum.count, sum.ns});
  }
  totals_.merge(more);
  if (loss::has_holes(segment.loss)) busy_until_unix_ns_.clear();
  graphs_.add(timeline);
  totals_.merge({.kernels = graphs_.take_unseen_kernels()});
  if (graphs_.graph_count() > kMostSampledGraphs) graphs_ = {};
}

// Work may come a segment later than its window.
void RunningTotals::add_windows(const Run& segment) {
  const std::int64_t origin = segment.start_unix_ns.value_or(0);
  std::vector<Interval> windows = windows_.intervals();
  if (windows.size() >= kMostWindows) windows.erase(windows.begin(), windows.end() - kMostWindows / 2);
  for (const Window& window : segment.timeline.windows) {
    if (window.end_ns > window.start_ns) windows.push_back({origin + window.start_ns, origin + window.end_ns});
  }
  windows_ = TimeSet(std::move(windows));
}

std::optional<std::int64_t> RunningTotals::traced_until_unix_ns() const {
  return windows_.intervals().empty() ? std::nullopt : std::optional(windows_.intervals().back().end);
}

// With several streams, a segment's work may begin before that of the last has ended. Then this takes idle time away.
void RunningTotals::add_time_since_last(const Run& segment, const std::vector<Index>& of_device, JobTotals& more) {
  const Operations& operations = segment.timeline.operations;
  const std::int64_t origin = segment.start_unix_ns.value_or(0);
  const std::int64_t start = origin + operations.start_ns[of_device.front()];
  const Device& gpu = segment.devices[segment.timeline.stream_of(of_device.front()).device];
  std::int64_t& until = busy_until_unix_ns_.try_emplace(gpu.id, start).first->second;
  if (always_traced_ || start < until) {
    more.idle_ns += start - until;
  } else if (const std::optional<Interval> window = windows_.first_after(until); window && window->start <= until) {
    more.idle_ns += std::min(start, window->end) - until;
  }
  for (const Index operation : of_device) until = std::max(until, origin + operations.end_ns(operation));
}

void RunningTotals::add_missing(std::int64_t segments) {
  totals_.loss[loss::kMissingFiles] += segments;
  busy_until_unix_ns_.clear();
}

}  // namespace gpuwork
