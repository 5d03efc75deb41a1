// The timeline's GPU work, totalled by device, by kernel and by range.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <functional>
#include "reports/measure/groupings.hpp"
#include "reports/measure/live_use.hpp"

namespace gpuwork {

struct DeviceSummary : Totals {
  Index device = kNone;  ///< Into Run::devices.
  std::int64_t id = 0;
  std::string name, uuid, host;
  std::optional<LiveUse> live;
};

/// The devices that did work, in the run's order.
std::vector<DeviceSummary> summarize_devices(const Meter& meter);

struct KernelSummary {
  std::string name;
  std::int64_t count = 0;
  Ns total_ns = 0, min_ns = 0, median_ns = 0, max_ns = 0;
  std::map<std::string, double> counters;  ///< Means per launch.
  std::optional<LiveUse> live;
  /// Under `--graphs sample`, the count and the total also stand for the replays that were traced whole.
  bool scaled = false;
};

/// One row for each name, by falling total time; of the launches that `keep` takes, or of all.
std::vector<KernelSummary> summarize_kernels(const Run& run, const std::function<bool(Index)>& keep = {});

/// The figures of a KernelSummary that merge.
struct KernelTotal {
  std::int64_t count = 0;
  Ns total_ns = 0, min_ns = 0, max_ns = 0;
  bool scaled = false;

  void merge(const KernelSummary& more);
};

/// All ranges of one name and domain, with the work of those nested in them.
struct RangeSummary : RangeTotals {
  std::string name, domain;
  std::int64_t count = 0;
  std::optional<LiveUse> live;
};

/// In the order of first appearance.
std::vector<RangeSummary> summarize_ranges(const Meter& meter, const RunFilter& filter);

/// For each kernel's name, the innermost range that launches most of its time.
std::map<std::string, std::string> launching_ranges(const Timeline& timeline);

}  // namespace gpuwork
