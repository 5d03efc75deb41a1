#include "reports/formats/lanes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>
#include "reports/base/lists.hpp"

namespace gpuwork {
namespace {

std::string process_title(const Run& run, Index index) {
  if (index == kNone) return "Host";
  const Process& process = run.processes[index];
  std::string title = fmt::format("{} (pid {})", process.program.empty() ? "Process" : process.program, process.pid);
  if (process.rank) title = fmt::format("Rank {}: {}", *process.rank, title);
  if (run.repetitions.size() > 1) title += fmt::format(", run {}", process.repetition + 1);
  return title;
}

std::string thread_title(const Timeline& timeline, Index index) {
  if (index == kNone) return "Any thread";
  const Thread& thread = timeline.threads[index];
  if (thread.name.empty()) return fmt::format("Thread {}", thread.id);
  // A thread that was given no name has its program's.
  const auto namesake = [&](const Thread& other) {
    return other.process == thread.process && other.name == thread.name;
  };
  const bool ambiguous = std::count_if(timeline.threads.begin(), timeline.threads.end(), namesake) > 1;
  return ambiguous ? fmt::format("{} {}", thread.name, thread.id) : thread.name;
}

/// Sorted, this puts ranges that span a process first, then each thread's ranges, calls, samples and overheads.
struct HostLaneKey {
  Index process, thread;
  LaneKind kind;
  bool foreign_domain;  ///< Keeps the phases of a benchmark directly below its iterations.
  Index domain;

  auto operator<=>(const HostLaneKey&) const = default;
};

std::string host_lane_title(const Timeline& timeline, const HostLaneKey& key) {
  const std::string thread = thread_title(timeline, key.thread);
  if (key.kind == LaneKind::calls) return thread + ": CUDA calls";
  if (key.kind == LaneKind::host_samples) return thread + ": between calls";
  if (key.kind == LaneKind::overheads) return thread + ": overhead";
  std::string title = key.thread != kNone ? thread + ": ranges" : key.foreign_domain ? "Ranges" : "Benchmarks";
  return key.domain == kNone ? title : fmt::format("{} ({})", title, timeline.names[key.domain]);
}

void add_host_lanes(const Run& run, std::map<Index, LaneGroup>& by_process) {
  const Timeline& timeline = run.timeline;
  const Index sole_process = run.processes.size() == 1 ? 0 : kNone;
  std::map<HostLaneKey, std::vector<Index>> lanes;
  const auto key_of = [&](Index thread, LaneKind kind) {
    return HostLaneKey{thread == kNone ? sole_process : timeline.threads[thread].process, thread, kind, true, kNone};
  };
  const Ranges& ranges = timeline.ranges;
  for (Index row = 0; row < std::ssize(ranges); ++row) {
    HostLaneKey key = key_of(ranges.thread[row], LaneKind::ranges);
    if (ranges.scope[row] == RangeScope::process) key.thread = kNone;
    if (const Index domain = ranges.domain[row]; domain != kNone) {
      key.foreign_domain = timeline.names[domain] != kIterationDomain && timeline.names[domain] != kPhaseDomain;
      // A thread's ranges nest whatever their domain; those of a process need not.
      if (key.foreign_domain && key.thread == kNone) key.domain = domain;
    }
    lanes[key].push_back(row);
  }
  for (Index row = 0; row < std::ssize(timeline.calls); ++row) {
    lanes[key_of(timeline.calls.thread[row], LaneKind::calls)].push_back(row);
  }
  for (Index row = 0; row < std::ssize(timeline.host_samples); ++row) {
    lanes[key_of(timeline.host_samples.thread[row], LaneKind::host_samples)].push_back(row);
  }
  for (Index row = 0; row < std::ssize(timeline.overheads); ++row) {
    lanes[key_of(timeline.overheads.thread[row], LaneKind::overheads)].push_back(row);
  }
  for (auto& [key, rows] : lanes) {
    by_process[key.process].lanes.push_back({key.kind, host_lane_title(timeline, key), std::move(rows)});
  }
}

/// Returns the last process that used each device.
std::map<Index, Index> add_stream_lanes(const Run& run, std::map<Index, LaneGroup>& by_device) {
  const Timeline& timeline = run.timeline;
  std::vector<std::vector<Index>> rows(timeline.streams.size());
  for (Index row = 0; row < std::ssize(timeline.operations); ++row) {
    rows[timeline.operations.stream[row]].push_back(row);
  }
  std::map<Index, std::multimap<Stream, Index>> used;
  for (Index stream = 0; stream < std::ssize(rows); ++stream) {
    if (!rows[stream].empty()) used[timeline.streams[stream].device].emplace(timeline.streams[stream], stream);
  }
  std::map<Index, Index> last_user;
  for (const auto& [device, streams] : used) {
    last_user[device] = streams.rbegin()->first.process;
    const bool shared = streams.begin()->first.process != last_user[device];
    std::map<std::pair<Index, std::int64_t>, int> namesakes;
    for (const auto& [stream, index] : streams) ++namesakes[{stream.process, stream.id}];
    for (const auto& [stream, index] : streams) {
      std::string name = stream.id == kNone ? "Unified memory" : fmt::format("Stream {}", stream.id);
      if (namesakes[{stream.process, stream.id}] > 1) name += fmt::format(", context {}", stream.context);
      if (shared && stream.process != kNone) name += fmt::format(", pid {}", run.processes[stream.process].pid);
      by_device[device].lanes.push_back({LaneKind::operations, std::move(name), std::move(rows[index])});
    }
  }
  return last_user;
}

}  // namespace

std::string device_title(const Run& run, Index device) {
  if (device == kNone) return "GPU";
  const Device& gpu = run.devices[device];
  std::string title = fmt::format("GPU {}", gpu.id);
  if (!gpu.name.empty()) title += fmt::format(" ({})", gpu.name);
  const auto same_id = [&](const Device& other) { return other.id == gpu.id; };
  const auto same_place = [&](const Device& other) { return same_id(other) && other.host == gpu.host; };
  if (std::count_if(run.devices.begin(), run.devices.end(), same_place) > 1)
    return fmt::format("{} #{}", title, device);
  if (std::count_if(run.devices.begin(), run.devices.end(), same_id) > 1) return title + " on " + gpu.host;
  return title;
}

std::vector<LaneGroup> arrange_lanes(const Run& run, std::vector<Gauge> gauges) {
  std::map<Index, LaneGroup> by_process;
  std::map<Index, LaneGroup> by_device;
  add_host_lanes(run, by_process);
  const std::map<Index, Index> last_user = add_stream_lanes(run, by_device);
  for (Gauge& gauge : gauges) {
    LaneGroup& group = gauge.device == kNone ? by_process[gauge.process] : by_device[gauge.device];
    group.gauges.push_back(std::move(gauge));
  }
  std::map<std::tuple<Index, bool, Index>, LaneGroup*> order;
  for (auto& [process, group] : by_process) {
    group.name = process_title(run, process);
    order[{process, false, 0}] = &group;
  }
  for (auto& [device, group] : by_device) {
    group.name = device_title(run, device);
    group.is_device = true;
    const auto user = last_user.find(device);
    order[{user == last_user.end() ? static_cast<Index>(run.processes.size()) : user->second, true, device}] = &group;
  }
  return transformed(order, [](const auto& entry) { return std::move(*entry.second); });
}

std::vector<Interval> lane_stretches(const Timeline& timeline, const Lane& lane) {
  const auto gather = [&](const auto& table) {
    return transformed(lane.rows, [&](Index row) {
      return Interval{table.start_ns[row], table.start_ns[row] + table.duration_ns[row]};
    });
  };
  if (lane.kind == LaneKind::ranges) return gather(timeline.ranges);
  if (lane.kind == LaneKind::calls) return gather(timeline.calls);
  if (lane.kind == LaneKind::host_samples) return gather(timeline.host_samples);
  if (lane.kind == LaneKind::overheads) return gather(timeline.overheads);
  return gather(timeline.operations);
}

std::vector<Index> stack_levels(std::span<const Interval> stretches) {
  using Taken = std::pair<Ns, Index>;
  std::priority_queue<Taken, std::vector<Taken>, std::greater<>> taken_until;
  std::priority_queue<Index, std::vector<Index>, std::greater<>> vacant;
  std::vector<Index> levels;
  levels.reserve(stretches.size());
  for (const auto& [start, end] : stretches) {
    for (; !taken_until.empty() && taken_until.top().first <= start; taken_until.pop()) {
      vacant.push(taken_until.top().second);
    }
    if (vacant.empty()) vacant.push(static_cast<Index>(taken_until.size()));
    levels.push_back(vacant.top());
    taken_until.emplace(end, vacant.top());
    vacant.pop();
  }
  return levels;
}

std::vector<Index> nest_levels(std::span<const Interval> stretches) {
  std::vector<std::vector<Ns>> open_until;  // For each level, the ends of its open stretches, outermost first.
  std::vector<Index> levels;
  levels.reserve(stretches.size());
  for (const auto& [start, end] : stretches) {
    std::size_t level = 0;
    for (; level < open_until.size(); ++level) {
      std::vector<Ns>& open = open_until[level];
      while (!open.empty() && open.back() <= start) open.pop_back();
      if (open.empty() || open.back() >= end) break;
    }
    if (level == open_until.size()) open_until.emplace_back();
    open_until[level].push_back(end);
    levels.push_back(static_cast<Index>(level));
  }
  return levels;
}

}  // namespace gpuwork
