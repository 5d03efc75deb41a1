// Arranges a timeline as people look at it: the lanes of each process, and below them those of each GPU.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "reports/formats/gauges.hpp"
#include "reports/model/intervals.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

/// The table of the timeline that a lane shows.
enum class LaneKind : std::uint8_t { ranges, calls, host_samples, overheads, operations };
template <>
inline constexpr auto kNames<LaneKind> = std::to_array<std::string_view>({"ranges", "calls", "host_samples",
                                                                          "overheads", "operations"});

struct Lane {
  LaneKind kind = LaneKind::operations;
  std::string name;
  std::vector<Index> rows;  ///< Of its table, in time order. Each row of a table is in exactly one lane.
};

struct LaneGroup {
  std::string name;
  bool is_device = false;
  std::vector<Lane> lanes;
  std::vector<Gauge> gauges;
};

/// A GPU follows the last process that used it, so that each rank stays beside its own. No group is empty.
std::vector<LaneGroup> arrange_lanes(const Run& run, std::vector<Gauge> gauges);

/// "GPU 0 (NVIDIA H200)", with the host or the position in the run where that alone would not tell two apart.
std::string device_title(const Run& run, Index device);

std::vector<Interval> lane_stretches(const Timeline& timeline, const Lane& lane);

/// For stretches in order of start: the lowest level at which each overlaps no other.
std::vector<Index> stack_levels(std::span<const Interval> stretches);

/// The same, but a stretch may share a level with those that hold it whole.
std::vector<Index> nest_levels(std::span<const Interval> stretches);

}  // namespace gpuwork
