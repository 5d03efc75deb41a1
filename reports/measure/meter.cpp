#include "reports/measure/meter.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "reports/base/lists.hpp"
#include "reports/measure/transfer_cost.hpp"
#include "reports/model/traced_stretches.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

/// The time that each kind of work covers on one lane. Operations come in the order of their starts.
class LaneCoverage {
 public:
  void add(Interval time, bool computes, bool communicates) {
    busy_.add(time);
    (computes ? compute_ : transfer_).add(time);
    if (computes) (communicates ? communication_ : computation_).add(time);
  }

  void add_to(Totals& totals) const {
    totals.busy_ns += busy_.total;
    totals.split_ns.compute += busy_.total - transfer_.total;
    totals.split_ns.transfer += busy_.total - compute_.total;
    totals.split_ns.overlap += compute_.total + transfer_.total - busy_.total;
    totals.communication_ns += communication_.total;
    totals.exposed_communication_ns += compute_.total - computation_.total;
  }

 private:
  Coverage busy_, compute_, transfer_, communication_, computation_;
};

std::vector<Index> positions_below(std::size_t count) {
  std::vector<Index> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

}  // namespace

void OpenTotals::extend(const Extent& more) {
  const auto own = std::ranges::lower_bound(extents_, more.lane, {}, &Extent::lane);
  if (own == extents_.end() || own->lane != more.lane) {
    extents_.insert(own, more);
  } else {
    *own = {more.lane, std::min(own->first, more.first), std::max(own->last, more.last), std::max(own->end, more.end)};
  }
}

void OpenTotals::merge(const OpenTotals& other) {
  totals_.merge(other.totals_);
  for (const Extent& extent : other.extents_) extend(extent);
  for (const auto list : {&OpenTotals::overlapping_, &OpenTotals::overlapping_transfers_}) {
    (this->*list).insert((this->*list).end(), (other.*list).begin(), (other.*list).end());
  }
}

std::vector<Index> work_positions(const Timeline& timeline) { return positions_below(timeline.works.size()); }

Index Meter::lane_of(Index operation) const {
  return options_.devices_together ? 0 : run_.timeline.stream_of(operation).device;
}

std::vector<bool> Meter::find_overlaps(std::span<const Index> by_start, const auto& time_of) const {
  std::vector<bool> overlaps(run_.timeline.operations.size());
  std::vector<Index> last_to_end(traced_.size(), kNone);
  for (const Index operation : by_start) {
    Index& last = last_to_end[lane_of(operation)];
    if (last != kNone && time_of(operation).start < time_of(last).end) overlaps[operation] = overlaps[last] = true;
    if (last == kNone || time_of(operation).end > time_of(last).end) last = operation;
  }
  return overlaps;
}

Meter::Meter(const Run& run, MeterOptions options) : run_(run), options_(std::move(options)) {
  const Timeline& timeline = run.timeline;
  communicates_ = transformed(timeline.works, is_communication);
  std::vector<Index> operations = positions_below(timeline.operations.size());
  TracedStretches stretches(run);
  for (const Index operation : operations) stretches.add(operation, lane_of(operation));
  for (auto& spans : stretches.spans(std::max<std::size_t>(run.devices.size(), 1)))
    traced_.emplace_back(std::move(spans));
  overlaps_ = find_overlaps(operations, [&](Index operation) { return timeline.operations.time(operation); });

  std::erase_if(operations, [&](Index operation) { return !is_transfer(timeline.work_of(operation)); });
  if (operations.empty()) return;
  transfers_ = transfer_stretches(timeline);
  std::ranges::sort(operations, {}, [&](Index operation) { return transfers_[operation]; });
  transfer_overlaps_ = find_overlaps(operations, [&](Index operation) { return transfers_[operation]; });
}

void Meter::add_amounts(Index operation, Totals& totals) const {
  const Operations& operations = run_.timeline.operations;
  const Work& work = run_.timeline.work_of(operation);
  const Ns ns = operations.duration_ns[operation];
  const std::int64_t bytes = operations.bytes[operation];
  if (counts_as_graph(work)) {
    ++totals.graph_count;
    totals.graph_ns += ns;
    return;
  }
  if (work.kind == WorkKind::kernel) {
    ++totals.kernel_count;
    totals.kernel_ns += ns;
  } else if (work.kind == WorkKind::graph) {
    ++totals.graph_count;
    totals.graph_ns += ns;
  } else if (work.kind == WorkKind::memset) {
    ++totals.memset_count;
    totals.memset_ns += ns;
  } else {
    totals.copies[std::string(name_of(work.copy))].merge(
        {work.copies, bytes < 0 ? std::nullopt : std::optional(bytes), ns});
    if (is_pageable(work) || is_migration(work)) totals.host_paced_ns += ns;
  }
  if (options_.work_keys.empty()) return;
  WorkSum& sum = totals.by_work[options_.work_keys[operations.work[operation]]];
  sum = {sum.count + 1, sum.bytes + std::max<std::int64_t>(bytes, 0), sum.ns + ns};
}

void Meter::add(std::span<const Index> operations, OpenTotals& open) const {
  const Timeline& timeline = run_.timeline;
  for (const Index operation : operations) {
    const Work& work = timeline.work_of(operation);
    const Interval time = timeline.operations.time(operation);
    add_amounts(operation, open.totals_);
    open.extend({lane_of(operation), operation, operation, time.end});
    if (overlaps_[operation]) {
      open.overlapping_.push_back(operation);
    } else {
      LaneCoverage alone;
      alone.add(time, is_compute(work), communicates_[timeline.operations.work[operation]]);
      alone.add_to(open.totals_);
    }
    if (!is_transfer(work) || counts_as_graph(work)) continue;
    if (transfer_overlaps_[operation]) {
      open.overlapping_transfers_.push_back(operation);
    } else {
      open.totals_.transfer_cost_ns += transfers_[operation].length();
    }
  }
}

void Meter::end_span(OpenTotals& open) const {
  const Timeline& timeline = run_.timeline;
  Totals& totals = open.totals_;
  if (!std::ranges::is_sorted(open.overlapping_)) std::ranges::sort(open.overlapping_);
  std::map<Index, LaneCoverage> lanes;
  for (const Index operation : open.overlapping_) {
    lanes[lane_of(operation)].add(timeline.operations.time(operation), is_compute(timeline.work_of(operation)),
                                  communicates_[timeline.operations.work[operation]]);
  }
  for (const auto& [lane, coverage] : lanes) coverage.add_to(totals);
  for (const auto& [lane, first, last, end] : open.extents_) {
    totals.span_ns += traced_[lane].within({timeline.operations.start_ns[first], end});
  }
  if (std::exchange(totals.split_ns.idle, totals.span_ns - totals.busy_ns) < totals.span_ns - totals.busy_ns) {
    for (const OpenTotals::Extent& extent : open.extents_) totals.idle_between.emplace_back(extent.first, extent.last);
  }
  open.overlapping_.clear();
  open.extents_.clear();
}

Totals Meter::close(OpenTotals open) const {
  end_span(open);
  std::map<Index, std::vector<Interval>> lanes;
  for (const Index operation : open.overlapping_transfers_) lanes[lane_of(operation)].push_back(transfers_[operation]);
  for (auto& [lane, stretches] : lanes) open.totals_.transfer_cost_ns += covered_ns(std::move(stretches));
  return std::move(open.totals_);
}

Totals Meter::measure(std::span<const Index> operations) const {
  OpenTotals open;
  add(operations, open);
  return close(std::move(open));
}

}  // namespace gpuwork
