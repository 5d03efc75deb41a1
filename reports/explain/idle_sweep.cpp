#include "reports/explain/idle_sweep.hpp"

#include <algorithm>
#include <utility>

#include "reports/explain/idle_gaps.hpp"
#include "reports/explain/origin.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kLongestGaps = 10;

struct GapBefore {
  Interval time;
  Index operation = kNone;
};

void keep_if_long(std::vector<GapBefore>& longest, const GapBefore& gap) {
  const auto longer = [](const GapBefore& a, const GapBefore& b) { return a.time.length() > b.time.length(); };
  if (longest.size() == kLongestGaps && !longer(gap, longest.back())) return;
  longest.insert(std::upper_bound(longest.begin(), longest.end(), gap, longer), gap);
  if (longest.size() > kLongestGaps) longest.pop_back();
}

/// An account's idle time is the difference of its device's running totals at its last and first operation.
struct IdleReading {
  Index operation = kNone;
  std::int32_t sign = 1;
  TimeAccount* account = nullptr;
};

std::vector<IdleReading> readings_for(std::span<TimeAccount* const> accounts) {
  std::vector<IdleReading> readings;
  for (TimeAccount* account : accounts) {
    // What the readings do not explain is time in which the device was not idle.
    account->idle_ns[IdleCause::other_work] = account->split_ns.idle - account->idle_ns.total();
    for (const auto& [first, last] : std::exchange(account->idle_between, {})) {
      readings.insert(readings.end(), {{first, -1, account}, {last, 1, account}});
    }
  }
  std::ranges::sort(readings, {}, &IdleReading::operation);
  return readings;
}

Origin origin_of_gap(const HostStacks& stacks, Index operation, Interval time) {
  if (stacks.empty()) return {};
  OriginTally tally(stacks);
  stacks.divide_gap(operation, time, [&](Index stack, Ns ns, Sighting sighting) {
    tally.add(stack, static_cast<double>(ns), sighting);
  });
  return tally.origin();
}

Gap describe_gap(const HostStacks& stacks, Index operation, Interval time) {
  const Timeline& timeline = stacks.timeline;
  IdleTimes times;
  stacks.causes.add_before(operation, time, times);
  Gap gap{.device = timeline.stream_of(operation).device,
          .time = time,
          .cause = times.largest(),
          .next = timeline.work_of(operation).name,
          .origin = origin_of_gap(stacks, operation, time)};
  const Index call = timeline.operations.call[operation];
  if (call == kNone) return gap;

  const Index thread = timeline.calls.thread[call];
  const Ranges& ranges = timeline.ranges;
  for (std::size_t i = 0; i < ranges.size() && ranges.start_ns[i] < time.end; ++i) {
    const Ns shared = std::min(ranges.end_ns(i), time.end) - std::max(ranges.start_ns[i], time.start);
    if (shared <= time.length() / 2) continue;
    const bool same_process = timeline.threads[ranges.thread[i]].process == timeline.threads[thread].process;
    if (ranges.scope[i] == RangeScope::process ? same_process : ranges.thread[i] == thread) {
      gap.ranges.push_back(timeline.names[ranges.name[i]]);
    }
  }
  return gap;
}

}  // namespace

LongestGaps explain_idle_time(const Meter& meter, const HostStacks& stacks, const SteadyTimes& steady,
                              std::span<TimeAccount* const> accounts) {
  const Timeline& timeline = meter.run().timeline;
  const Operations& operations = timeline.operations;
  const std::vector<IdleReading> readings = readings_for(accounts);
  std::vector<IdleTimes> of_device(meter.run().devices.size());
  IdleGaps idle_gaps(meter);
  std::vector<GapBefore> longest, longest_steady;
  auto reading = readings.begin();
  for (Index i = 0; i < std::ssize(operations); ++i) {
    const Index device = timeline.stream_of(i).device;
    IdleTimes& idle = of_device[device];
    if (const std::optional<Interval> gap = idle_gaps.before(i)) {
      stacks.causes.add_before(i, *gap, idle);
      keep_if_long(longest, {*gap, i});
      if (steady.of_device(device).within(*gap) == gap->length()) keep_if_long(longest_steady, {*gap, i});
    }
    for (; reading != readings.end() && reading->operation == i; ++reading) {
      reading->account->idle_ns.add(idle, reading->sign);
      reading->account->idle_ns[IdleCause::other_work] -= reading->sign * idle.total();
    }
  }
  const auto describe = [&](const std::vector<GapBefore>& found) {
    std::vector<Gap> gaps;
    gaps.reserve(found.size());
    for (const GapBefore& gap : found) gaps.push_back(describe_gap(stacks, gap.operation, gap.time));
    return gaps;
  };
  return {describe(longest), describe(longest_steady)};
}

}  // namespace gpuwork
