#include "reports/explain/balance.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <span>

#include "reports/base/lists.hpp"
#include "reports/explain/collective_groups.hpp"
#include "reports/model/intervals.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

/// A device is named as late if the others wait for it for this share of the span, and for no other nearly as long.
constexpr double kLateShare = 0.02;
constexpr double kLateLead = 1.25;

using KernelsByDevice = std::map<Index, std::vector<Index>>;

void match_by_order(const KernelsByDevice& kernels, std::vector<Collective>& collectives) {
  for (std::size_t i = 0; i < kernels.begin()->second.size(); ++i) {
    Collective& collective = collectives.emplace_back();
    for (const auto& [device, list] : kernels) collective.push_back(list[i]);
  }
}

/// No kernel of a collective ends before the last has started, so one that does has lost its partners.
void match_by_time(const Operations& operations, const KernelsByDevice& kernels, std::vector<Collective>& collectives) {
  std::vector<std::span<const Index>> queues;
  for (const auto& [device, list] : kernels) queues.emplace_back(list);
  while (std::none_of(queues.begin(), queues.end(), [](auto queue) { return queue.empty(); })) {
    Collective heads;
    for (const auto queue : queues) heads.push_back(queue.front());
    const Ns last_start = operations.start_ns[*std::max_element(heads.begin(), heads.end())];
    const auto too_early = [&](Index kernel) { return operations.end_ns(kernel) < last_start; };
    const bool together = std::none_of(heads.begin(), heads.end(), too_early);
    for (auto& queue : queues) {
      if (together || too_early(queue.front())) queue = queue.subspan(1);
    }
    if (together) collectives.push_back(std::move(heads));
  }
}

void add_time_together(const Run& run, Balance& balance) {
  const Operations& operations = run.timeline.operations;
  std::vector<Ns> busy_until(run.devices.size(), std::numeric_limits<Ns>::max());
  for (const DeviceLoad& load : balance.devices) busy_until[load.device] = std::numeric_limits<Ns>::min();
  std::multiset<Ns> ends(busy_until.begin(), busy_until.end());
  Coverage any, all;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const Interval time{operations.start_ns[i], operations.end_ns(i)};
    any.add(time);
    Ns& until = busy_until[run.timeline.stream_of(i).device];
    if (time.end <= until) continue;
    auto entry = ends.extract(until);
    until = entry.value() = time.end;
    ends.insert(std::move(entry));
    if (*ends.begin() > time.start) all.add({time.start, *ends.begin()});
  }
  balance.any_busy_ns = any.total;
  balance.all_busy_ns = all.total;
}

/// A collective ends everywhere at once, so the shortest kernel came last, and the rest of the others is waiting.
void add_waiting(const Timeline& timeline, const Collective& collective, std::map<Index, DeviceLoad>& loads) {
  const std::vector<Ns>& durations = timeline.operations.duration_ns;
  const Index last = *std::min_element(collective.begin(), collective.end(),
                                       [&](Index a, Index b) { return durations[a] < durations[b]; });
  Ns waited = 0;
  for (const Index kernel : collective) {
    loads[timeline.stream_of(kernel).device].waited_ns += durations[kernel] - durations[last];
    waited += durations[kernel] - durations[last];
  }
  DeviceLoad& late = loads[timeline.stream_of(last).device];
  late.held_up_ns += waited / (std::ssize(collective) - 1);
  late.last_count += waited > 0 ? 1 : 0;
}

std::optional<std::size_t> late_device(const std::vector<DeviceLoad>& devices, Ns span) {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(devices.size());
  for (std::size_t i = 0; i < devices.size(); ++i) order.emplace_back(static_cast<double>(devices[i].held_up_ns), i);
  std::sort(order.rbegin(), order.rend());
  const bool clear = order[0].first > std::max(kLateShare * static_cast<double>(span), kLateLead * order[1].first);
  return clear ? std::optional(order[0].second) : std::nullopt;
}

}  // namespace

std::vector<Collective> match_collectives(const Run& run) {
  const Timeline& timeline = run.timeline;
  if (run.devices.size() < 2) return {};
  std::map<std::tuple<Index, std::string_view, std::pair<Index, Index>>, KernelsByDevice> by_name;
  const std::map<Index, std::pair<Index, Index>> groups = groups_of_kernels(timeline);
  const std::vector<bool> communicates = transformed(timeline.works, is_communication);
  for (Index i = 0; i < std::ssize(timeline.operations); ++i) {
    const Work& work = timeline.work_of(i);
    const Stream& stream = timeline.stream_of(i);
    if (communicates[timeline.operations.work[i]])
      by_name[{run.processes[stream.process].repetition, work.name,
               value_at(groups, i).value_or(std::pair(kNone, kNone))}][stream.device]
          .push_back(i);
  }
  std::vector<Collective> collectives;
  for (const auto& [name, kernels] : by_name) {
    if (kernels.size() < 2) continue;
    const std::size_t count = kernels.begin()->second.size();
    const bool even =
        std::all_of(kernels.begin(), kernels.end(), [&](const auto& entry) { return entry.second.size() == count; });
    std::vector<Collective> found;
    match_by_time(timeline.operations, kernels, found);
    // Equal counts can be chance, where a trace was cut from a longer one. Then times match all but the ends.
    if (even && (found.size() + 2 < count || 2 * found.size() <= count)) {
      found.clear();
      match_by_order(kernels, found);
    }
    collectives.insert(collectives.end(), found.begin(), found.end());
  }
  return collectives;
}

std::optional<Balance> find_loads(const Run& run, const std::vector<DeviceAccount>& devices,
                                  const std::vector<Collective>& collectives) {
  if (devices.size() < 2) return std::nullopt;
  std::map<Index, DeviceLoad> loads;
  Ns span = 0, most = 0, total = 0;
  for (const auto& [device, account] : devices) {
    const Ns work = account.busy_ns - account.exposed_communication_ns;
    loads[device] = {.device = device, .work_ns = work};
    span = std::max(span, account.span_ns);
    most = std::max(most, work);
    total += work;
  }
  std::map<Index, std::set<Index>> devices_of_repetition;
  for (const Stream& stream : run.timeline.streams) {
    const auto load = loads.find(stream.device);
    if (load == loads.end()) continue;
    const Process& process = run.processes[stream.process];
    devices_of_repetition[process.repetition].insert(stream.device);
    if (process.rank) load->second.rank = std::min(*process.rank, load->second.rank.value_or(*process.rank));
  }
  const auto alone = [](const auto& entry) { return entry.second.size() < 2; };
  if (std::all_of(devices_of_repetition.begin(), devices_of_repetition.end(), alone)) return std::nullopt;
  for (const Collective& collective : collectives) add_waiting(run.timeline, collective, loads);

  Balance balance{.collectives = std::ssize(collectives)};
  for (const auto& [device, load] : loads) balance.devices.push_back(load);
  if (total > 0) {
    balance.imbalance =
        static_cast<double>(most) * static_cast<double>(devices.size()) / static_cast<double>(total) - 1;
  }
  balance.late = late_device(balance.devices, span);
  return balance;
}

std::optional<Balance> find_balance(const Run& run, const std::vector<DeviceAccount>& devices,
                                    const std::vector<Collective>& collectives) {
  std::optional<Balance> balance = find_loads(run, devices, collectives);
  if (balance) add_time_together(run, *balance);
  return balance;
}

std::vector<PeerTraffic> find_peer_traffic(const Meter& meter) {
  const Timeline& timeline = meter.run().timeline;
  std::map<std::pair<Index, Index>, Group> pairs;
  for (Index i = 0; i < std::ssize(timeline.operations); ++i) {
    const Work& work = timeline.work_of(i);
    if (work.source_device == kNone || work.destination_device == kNone) continue;
    if (work.source_device != work.destination_device)
      pairs[{work.source_device, work.destination_device}].push_back(i);
  }
  std::vector<PeerTraffic> traffic;
  traffic.reserve(pairs.size());
  for (const auto& [devices, operations] : pairs) {
    const CopyTotal copies = meter.measure(operations).all_copies();
    traffic.push_back({devices.first, devices.second, copies.count, copies.bytes.value_or(0), copies.ns});
  }
  return traffic;
}

}  // namespace gpuwork
