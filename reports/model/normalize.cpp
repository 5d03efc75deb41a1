#include "reports/model/normalize.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "reports/model/table.hpp"

namespace gpuwork {
namespace {

/// Returns where each row went, or nothing if the table was in order.
template <class Table, class Key>
std::vector<Index> sort_rows(Table& table, Key key) {
  std::vector<Index> order(table.size());
  std::iota(order.begin(), order.end(), 0);
  const auto before = [&](Index a, Index b) { return key(a) < key(b); };
  if (std::is_sorted(order.begin(), order.end(), before)) return {};
  std::stable_sort(order.begin(), order.end(), before);
  return select_rows(table, order);
}

template <class Table>
void sort_by(Table& table, const auto& column) {
  sort_rows(table, [&](Index row) { return column[row]; });
}

/// The ranges that have started so far, in a sweep through time.
class OpenRanges {
 public:
  explicit OpenRanges(const Timeline& timeline) : timeline_(timeline), of_thread_(timeline.threads.size()) {}

  void open(Index range) {
    const Index thread = timeline_.ranges.thread[range];
    const RangeScope scope = timeline_.ranges.scope[range];
    if (scope == RangeScope::instant) return;
    std::vector<Index>& started =
        scope == RangeScope::thread ? of_thread_[thread] : of_process_[timeline_.threads[thread].process];
    // An earlier range that ends no later is never the innermost again. So the ends fall from each range to the next.
    while (!started.empty() && timeline_.ranges.end_ns(started.back()) <= timeline_.ranges.end_ns(range))
      started.pop_back();
    started.push_back(range);
  }

  /// The latest range to start that owns `thread` from `now` to `until`. `now` must never decrease.
  Index innermost(Index thread, Ns now, Ns until) {
    return std::max(latest(of_thread_[thread], now, until),
                    latest(of_process_[timeline_.threads[thread].process], now, until));
  }

 private:
  Index latest(std::vector<Index>& started, Ns now, Ns until) const {
    const Ranges& ranges = timeline_.ranges;
    while (!started.empty() && ranges.end_ns(started.back()) <= now) started.pop_back();
    const auto too_short =
        std::ranges::partition_point(started, [&](Index range) { return ranges.end_ns(range) >= until; });
    return too_short == started.begin() ? kNone : *std::prev(too_short);
  }

  const Timeline& timeline_;
  std::vector<std::vector<Index>> of_thread_;
  std::map<Index, std::vector<Index>> of_process_;
};

std::vector<bool> find_autograd_threads(const Timeline& timeline) {
  std::vector<bool> of_engine, is_autograd;
  for (const std::string& name : timeline.names) of_engine.push_back(name.starts_with("autograd::engine"));
  for (const Thread& thread : timeline.threads)
    is_autograd.push_back(thread.name.find("autograd") != std::string::npos);
  for (std::size_t i = 0; i < timeline.ranges.size(); ++i) {
    const Index name = timeline.ranges.name[i];
    if (name != kNone && of_engine[name]) is_autograd[timeline.ranges.thread[i]] = true;
  }
  return is_autograd;
}

/// The caller of an autograd thread is the thread that most often launched last before it took over.
void link_callers(Timeline& timeline) {
  for (Thread& thread : timeline.threads) thread.caller = kNone;
  const std::vector<bool> is_autograd = find_autograd_threads(timeline);
  if (std::ranges::count(is_autograd, true) == 0) return;
  std::vector<bool> launches(timeline.calls.size());
  for (const Index call : timeline.operations.call) {
    if (call != kNone) launches[call] = true;
  }
  std::map<Index, Index> last_of_process;
  std::map<std::pair<Index, Index>, std::int64_t> votes;
  for (std::size_t call = 0; call < launches.size(); ++call) {
    const Index own = timeline.calls.thread[call];
    Thread& thread = timeline.threads[own];
    if (!launches[call]) continue;
    if (!is_autograd[own]) {
      last_of_process[thread.process] = own;
    } else if (const auto last = last_of_process.find(thread.process); last != last_of_process.end()) {
      const std::int64_t count = ++votes[{own, last->second}];
      if (count > votes[{own, thread.caller}]) thread.caller = last->second;
    }
  }
}

void link_parents(Timeline& timeline) {
  Ranges& ranges = timeline.ranges;
  OpenRanges open(timeline);
  for (Index range = 0; range < std::ssize(ranges); ++range) {
    ranges.parent[range] = open.innermost(ranges.thread[range], ranges.start_ns[range], ranges.end_ns(range));
    open.open(range);
  }
}

void link_operations(Timeline& timeline) {
  const Calls& calls = timeline.calls;
  OpenRanges open(timeline);
  std::vector<Index> range_of_call(calls.size());
  Index next = 0;
  for (std::size_t call = 0; call < calls.size(); ++call) {
    const Ns now = calls.start_ns[call];
    while (next < std::ssize(timeline.ranges) && timeline.ranges.start_ns[next] <= now) open.open(next++);
    range_of_call[call] = open.innermost(calls.thread[call], now, now + 1);
    if (const Index caller = timeline.threads[calls.thread[call]].caller; caller != kNone) {
      range_of_call[call] = std::max(range_of_call[call], open.innermost(caller, now, now + 1));
    }
  }
  timeline.operations.range = timeline.operations.call;
  repoint(timeline.operations.range, range_of_call);
}

void link_stacks(Timeline& timeline) {
  Operations& operations = timeline.operations;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    if (operations.stack[i] == kNone && operations.call[i] != kNone)
      operations.stack[i] = timeline.calls.stack[operations.call[i]];
  }
}

}  // namespace

void normalize(Timeline& timeline) {
  Calls& calls = timeline.calls;
  const auto moved_to =
      sort_rows(calls, [&](Index i) { return std::tuple(calls.start_ns[i], -calls.duration_ns[i], calls.thread[i]); });
  if (!moved_to.empty()) timeline.repoint_calls(moved_to);
  Operations& operations = timeline.operations;
  sort_rows(operations, [&](Index i) {
    return std::tie(operations.start_ns[i], operations.call[i], operations.duration_ns[i], operations.stream[i]);
  });
  Ranges& ranges = timeline.ranges;
  sort_rows(ranges, [&](Index i) { return std::tuple(ranges.start_ns[i], -ranges.duration_ns[i], ranges.thread[i]); });
  sort_by(timeline.waits, timeline.waits.call);
  sort_by(timeline.coefficients, timeline.coefficients.call);
  sort_by(timeline.allocations, timeline.allocations.time_ns);
  sort_by(timeline.overheads, timeline.overheads.start_ns);
  sort_by(timeline.telemetry, timeline.telemetry.time_ns);
  sort_by(timeline.live_samples, timeline.live_samples.start_ns);
  sort_by(timeline.host_samples, timeline.host_samples.start_ns);
  sort_by(timeline.collectives, timeline.collectives.start_ns);
  sort_by(timeline.trace_ends, timeline.trace_ends.time_ns);
  link_callers(timeline);
  link_parents(timeline);
  link_operations(timeline);
  link_stacks(timeline);
}

}  // namespace gpuwork
