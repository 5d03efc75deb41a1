#include "reports/formats/trace_builder.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <tuple>

#include "reports/formats/missing_kernels.hpp"
#include "reports/journal/loss.hpp"
#include "reports/model/call_kind.hpp"
#include "reports/model/range_name.hpp"

namespace gpuwork {
namespace {

/// "cudaMemcpy_ptds_v7000" is "cudaMemcpy".
std::string_view without_api_suffixes(std::string_view name) {
  const std::size_t underscore = name.find('_');
  if (underscore == std::string_view::npos) return name;
  const std::string_view suffix = name.substr(underscore + 1);
  const bool versioned = suffix.size() > 1 && suffix[0] == 'v' && suffix[1] >= '0' && suffix[1] <= '9';
  return versioned || suffix.starts_with("ptds") || suffix.starts_with("ptsz") ? name.substr(0, underscore) : name;
}

/// Both tracers print CUPTI's kinds in their own words.
std::string_view model_overhead_name(std::string_view name) {
  static constexpr auto kWords = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"function loading", "function loading"},
      {"module loading", "module loading"},
      {"compil", "compiler"},
      {"command buffer full", "command buffer full"},
      {"flush", "buffer flush"},
      {"buffer request", "buffer request"},
      {"instrumentation", "instrumentation"},
      {"resource", "resource"},
      {"uvm", "unified memory set-up"},
  });
  std::string lower(name);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const auto& [word, model_name] : kWords) {
    if (lower.find(word) != std::string::npos) return model_name;
  }
  return name;
}

void each_timed_table(Timeline& timeline, const auto& visit) {
  visit(timeline.operations);
  visit(timeline.calls);
  visit(timeline.ranges);
  visit(timeline.overheads);
  visit(timeline.collectives);
}

}  // namespace

TraceBuilder::TraceBuilder()
    : names_(run_.timeline.names), works_(run_.timeline.works), streams_(run_.timeline.streams) {}

Index TraceBuilder::process(std::int64_t pid) {
  const auto [entry, added] = processes_.try_emplace(pid, static_cast<Index>(run_.processes.size()));
  if (added) run_.processes.push_back({.pid = pid});
  return entry->second;
}

Index TraceBuilder::thread(Index process, std::int64_t id) {
  std::vector<Thread>& threads = run_.timeline.threads;
  const auto [entry, added] = threads_.try_emplace({process, id}, static_cast<Index>(threads.size()));
  if (added) threads.push_back({.process = process, .id = id});
  return entry->second;
}

Index TraceBuilder::device(std::int64_t key, std::int64_t id) {
  const auto [entry, added] = devices_.try_emplace(key, static_cast<Index>(run_.devices.size()));
  if (added) run_.devices.push_back({.id = id});
  return entry->second;
}

void TraceBuilder::add_operation(const Work& work, Operations::Row row, std::int64_t correlation) {
  if (row.duration_ns < 0) {
    ++run_.loss[loss::kInvalidTimes];
    return;
  }
  row.work = works_(work);
  run_.timeline.operations.add(row);
  operation_correlations_.push_back(correlation);
}

void TraceBuilder::add_call(std::string_view name, Calls::Row row, std::int64_t correlation) {
  row.name = names_(without_api_suffixes(name));
  row.duration_ns = std::max<Ns>(row.duration_ns, 0);
  const Index call = run_.timeline.calls.add(row);
  if (correlation > 0) calls_.push_back({{run_.timeline.threads[row.thread].process, correlation}, call});
}

void TraceBuilder::add_range(std::string_view name, Ranges::Row row) {
  row.name = names_(stable_range_name(name));
  row.duration_ns = std::max<Ns>(row.duration_ns, 0);
  run_.timeline.ranges.add(row);
}

void TraceBuilder::add_overhead(std::string_view name, Overheads::Row row) {
  row.name = names_(model_overhead_name(name));
  row.duration_ns = std::max<Ns>(row.duration_ns, 0);
  run_.timeline.overheads.add(row);
}

Index TraceBuilder::call_of(Correlation correlation) const {
  const auto found = std::lower_bound(calls_.begin(), calls_.end(), correlation,
                                      [](const auto& entry, const Correlation& key) { return entry.first < key; });
  return found != calls_.end() && found->first == correlation ? found->second : kNone;
}

void TraceBuilder::link_to_calls() {
  Timeline& timeline = run_.timeline;
  const Calls& calls = timeline.calls;
  // A runtime call and the driver calls inside it share an id. The outermost comes first, and is the one found.
  std::sort(calls_.begin(), calls_.end(), [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    return std::tuple(calls.start_ns[a.second], -calls.duration_ns[a.second]) <
           std::tuple(calls.start_ns[b.second], -calls.duration_ns[b.second]);
  });

  const std::vector<CallKind> kinds = call_kinds(timeline);
  Operations& operations = timeline.operations;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const Index call = operations.call[i] = call_of({timeline.stream_of(i).process, operation_correlations_[i]});
    if (call == kNone || kinds[calls.name[call]] != CallKind::graph_launch) continue;
    if (Work work = timeline.work_of(i); work.kind != WorkKind::graph && !work.in_graph) {
      work.in_graph = true;
      operations.work[i] = works_(work);
    }
  }
}

void TraceBuilder::link_waits() {
  Timeline& timeline = run_.timeline;
  std::multimap<std::pair<Index, std::int64_t>, Index> streams_by_id;
  for (Index i = 0; i < std::ssize(timeline.streams); ++i) {
    const Stream& stream = timeline.streams[i];
    if (stream.id != kNone) streams_by_id.emplace(std::pair(stream.process, stream.id), i);
  }
  // The records do not give an event's context. It is the waiter's, unless only another has a stream of that id.
  const auto find_stream = [&](const TracedWait& wait, std::int64_t id) {
    Index found = kNone;
    for (auto [entry, end] = streams_by_id.equal_range({wait.call.process, id}); entry != end; ++entry) {
      if (found == kNone || timeline.streams[entry->second].context == wait.context) found = entry->second;
    }
    return found;
  };
  for (const TracedWait& wait : waits_) {
    const Index call = call_of(wait.call);
    if (call == kNone) continue;
    // The call's name decides: queries leave such records too, and some versions of Nsight mislabel the kinds.
    const std::optional<WaitKind> kind = wait_kind(call_kind(timeline.names[timeline.calls.name[call]]));
    if (!kind) continue;
    timeline.waits.add({.call = call,
                        .kind = *kind,
                        .stream = find_stream(wait, wait.stream),
                        .event_stream = find_stream(wait, wait.event_stream),
                        .event_call = call_of({wait.call.process, wait.event_correlation})});
  }
}

void TraceBuilder::drop_untimed_operations() {
  Operations& operations = run_.timeline.operations;
  const auto untimed = std::count(operations.start_ns.begin(), operations.start_ns.end(), 0);
  if (untimed == 0) return;
  run_.loss[loss::kInvalidTimes] += untimed;
  std::vector<Index> timed;
  for (Index i = 0; i < std::ssize(operations); ++i) {
    if (operations.start_ns[i] != 0) timed.push_back(i);
  }
  select_rows(operations, timed);
}

void TraceBuilder::move_origin(Ns origin) {
  each_timed_table(run_.timeline, [&](auto& table) {
    for (std::size_t i = 0; i < table.size(); ++i) {
      if (table.start_ns[i] < origin) table.duration_ns[i] = 0;
      table.start_ns[i] = std::max<Ns>(table.start_ns[i] - origin, 0);
    }
  });
  if (run_.start_unix_ns) *run_.start_unix_ns += origin;
}

void TraceBuilder::order_devices() {
  std::vector<Index> moved_to(run_.devices.size());
  std::vector<Device> ordered;
  for (const auto& [key, device] : devices_) {
    moved_to[device] = static_cast<Index>(ordered.size());
    ordered.push_back(std::move(run_.devices[device]));
  }
  run_.devices = std::move(ordered);
  for (Stream& stream : run_.timeline.streams) stream.device = moved_to[stream.device];
  for (Work& work : run_.timeline.works) {
    for (Index* device : {&work.source_device, &work.destination_device}) {
      if (*device != kNone) *device = moved_to[*device];
    }
  }
}

std::int64_t TraceBuilder::count_nameless_kernels() const {
  std::int64_t count = 0;
  for (std::size_t i = 0; i < operation_correlations_.size(); ++i) {
    if (operation_correlations_[i] <= 0 && run_.timeline.work_of(i).kind == WorkKind::kernel) ++count;
  }
  return count;
}

void TraceBuilder::notice_missing_kernels(std::int64_t nameless_kernels) {
  std::vector<bool> linkable(run_.timeline.calls.size());
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    linkable[calls_[i].second] = i == 0 || calls_[i - 1].first != calls_[i].first;
  }
  count_missing_kernels(run_, linkable, nameless_kernels);
}

Run TraceBuilder::finish(Origin origin) {
  const std::int64_t nameless_kernels = count_nameless_kernels();
  link_to_calls();
  link_waits();
  order_devices();

  Ns first = kLatestTraceNs;
  bool has_zero = false;
  each_timed_table(run_.timeline, [&](const auto& table) {
    for (const Ns time : table.start_ns) {
      has_zero = has_zero || time == 0;
      if (time != 0) first = std::min(first, time);
    }
  });
  // CUPTI gives time 0 to what it could not time. That is a real time only if the trace begins near it.
  constexpr Ns kNearZero = 60'000'000'000;
  const bool far_from_zero = first > kNearZero && first < kLatestTraceNs;
  if (far_from_zero) drop_untimed_operations();
  const bool from_zero = origin == Origin::tracers || first == kLatestTraceNs || (has_zero && !far_from_zero);
  move_origin(from_zero ? std::min<Ns>(first, 0) : first);
  notice_missing_kernels(nameless_kernels);
  return std::move(run_);
}

}  // namespace gpuwork
