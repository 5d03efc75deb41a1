// The one place that adds up work: any set of a run's operations gives its Totals.
#pragma once

#include <span>
#include <vector>

#include "reports/measure/totals.hpp"
#include "reports/model/intervals.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

/// Totals that still take operations, in any order. Most operations overlap no other in the whole run, so their times
/// simply add. Only the others are kept until the end, when the time that they cover is worked out.
class OpenTotals {
 public:
  /// `other` holds different operations.
  void merge(const OpenTotals& other);

 private:
  friend class Meter;

  /// Where one device's operations lie.
  struct Extent {
    Index lane = 0, first = 0, last = 0;
    Ns end = 0;
  };
  void extend(const Extent& more);

  Totals totals_;
  std::vector<Extent> extents_;  ///< By lane.
  std::vector<Index> overlapping_, overlapping_transfers_;
};

struct MeterOptions {
  /// Several devices count as one, which is busy whenever any of them is.
  bool devices_together = false;
  /// For each of the timeline's works, its key in Totals::by_work. Without keys that stays empty.
  std::vector<Index> work_keys;
  /// The nodes of a sampled graph are then that graph's time, so that no other sum depends on which replays were
  /// picked.
  bool sampled_as_whole = false;
};

/// Each work under its own position.
std::vector<Index> work_positions(const Timeline& timeline);

/// The run must be normalized, and outlive the meter.
class Meter {
 public:
  explicit Meter(const Run& run, MeterOptions options = {});

  [[nodiscard]] Totals measure(std::span<const Index> operations) const;

  /// The same in parts. `end_span` ends one span, so that what is added later has another.
  void add(std::span<const Index> operations, OpenTotals& open) const;
  void end_span(OpenTotals& open) const;
  [[nodiscard]] Totals close(OpenTotals open) const;

  /// The time that a span of this device may hold.
  [[nodiscard]] const TimeSet& traced(Index device) const { return traced_[options_.devices_together ? 0 : device]; }
  [[nodiscard]] const Run& run() const { return run_; }

 private:
  [[nodiscard]] bool counts_as_graph(const Work& work) const {
    return options_.sampled_as_whole && work.sampled_graph != 0 && work.in_graph;
  }
  /// Operations of one lane compete for the same time: those of one device, or all.
  [[nodiscard]] Index lane_of(Index operation) const;
  [[nodiscard]] std::vector<bool> find_overlaps(std::span<const Index> by_start, const auto& time_of) const;
  void add_amounts(Index operation, Totals& totals) const;

  const Run& run_;
  MeterOptions options_;
  std::vector<TimeSet> traced_;     ///< By lane.
  std::vector<bool> communicates_;  ///< By work.
  std::vector<Interval> transfers_;
  std::vector<bool> overlaps_, transfer_overlaps_;
};

}  // namespace gpuwork
