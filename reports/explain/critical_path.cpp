#include "reports/explain/critical_path.hpp"

#include <algorithm>
#include <map>

namespace gpuwork {
namespace {

/// Walks back through the recorded times. Every stretch is cut at `now_`, which only falls, so none counts twice.
class PathWalk {
 public:
  PathWalk(const Timeline& timeline, const IdleCauses& causes, const Dependencies& graph, const TimeSet& untraced)
      : timeline_(timeline),
        causes_(causes),
        graph_(graph),
        untraced_(untraced),
        origin_(start(0)),
        shares_(timeline.works.size()) {}

  CriticalPath walk() {
    Index node = 0;
    for (Index other = 1; other < std::ssize(graph_.operations); ++other) node = end(other) >= end(node) ? other : node;
    const Ns last_end = now_ = end(node);
    visited_.resize(graph_.operations.size());
    while (node != kNone && now_ > origin_ && !visited_[node]) node = step_back_from(node);
    path_.length_ns = last_end - now_ - untraced_.within({now_, last_end});
    std::reverse(path_.operations.begin(), path_.operations.end());
    collect_shares();
    return std::move(path_);
  }

 private:
  [[nodiscard]] Ns start(Index node) const { return timeline_.operations.start_ns[graph_.operations[node].row]; }
  [[nodiscard]] Ns end(Index node) const { return timeline_.operations.end_ns(graph_.operations[node].row); }

  Interval go_back_to(Ns time) {
    const Ns until = now_;
    now_ = std::clamp(time, origin_, now_);
    return {now_, until};
  }

  /// Goes back, and gives `book` each traced part of that time.
  void pass_back_to(Ns time, const auto& book) {
    Interval rest = go_back_to(time);
    const std::vector<Interval>& holes = untraced_.intervals();
    for (auto hole = std::ranges::upper_bound(holes, rest.start, {}, &Interval::end);
         hole != holes.end() && hole->start < rest.end; ++hole) {
      if (hole->start > rest.start) book(Interval{rest.start, hole->start});
      rest.start = std::min(hole->end, rest.end);
    }
    book(rest);
  }
  void pass_on_host(Index call, Ns time) {
    pass_back_to(time, [&](Interval part) { causes_.add_host(call, part, path_.between_ns); });
  }

  /// The link that allows the latest time, if that is later than `time`.
  [[nodiscard]] Index binding(std::span<const Link> links, Ns time) const {
    Index node = kNone;
    for (const Link& link : links) {
      if (link.node == kNone || end(link.node) + link.lag < time) continue;
      time = end(link.node) + link.lag + 1;
      node = link.node;
    }
    return node;
  }

  Index step_back_from(Index node) {
    visited_[node] = true;
    if (const Index collective = graph_.operations[node].collective; collective != kNone) {
      node = graph_.last_of_collective[collective];
    }
    const OperationNode& operation = graph_.operations[node];
    PathShare& share = shares_[timeline_.operations.work[operation.row]];
    share.ns += go_back_to(start(node)).length();
    ++share.count;
    path_.operations.push_back(operation.row);

    const Index call = operation.call == kNone ? kNone : graph_.calls[operation.call].row;
    const Ns called = call == kNone ? 0 : timeline_.calls.start_ns[call];
    const Index before = binding(operation.links, called + operation.launch_lag);
    if (before == kNone && call == kNone) return kNone;
    const std::vector<Index>& stream = timeline_.operations.stream;
    pass_back_to(before == kNone ? called : end(before), [&](Interval gap) {
      if (before != kNone && stream[graph_.operations[before].row] != stream[operation.row]) {
        path_.between_ns[IdleCause::stream_wait] += gap.length();
      } else {
        causes_.add_before(operation.row, gap, path_.between_ns);
      }
    });
    return before == kNone ? follow_host(operation.call) : before;
  }

  /// From the start of a call, back to the operation that the host last waited for.
  Index follow_host(Index call) {
    const Calls& calls = timeline_.calls;
    while (now_ > origin_) {
      const CallNode& later = graph_.calls[call];
      call = later.previous;
      const Index row = call == kNone ? kNone : graph_.calls[call].row;
      pass_on_host(later.row, row == kNone ? origin_ : calls.end_ns(row));
      if (call == kNone) break;
      Index awaited = binding(graph_.calls[call].waits, calls.start_ns[row] + graph_.calls[call].cost);
      if (awaited != kNone && (end(awaited) <= calls.start_ns[row] || visited_[awaited])) awaited = kNone;
      pass_on_host(row, awaited == kNone ? calls.start_ns[row] : end(awaited));
      if (awaited != kNone) return awaited;
    }
    return kNone;
  }

  void collect_shares() {
    std::map<std::string_view, PathShare> by_name;
    for (std::size_t work = 0; work < shares_.size(); ++work) {
      if (shares_[work].count == 0) continue;
      PathShare& share = by_name[timeline_.works[work].name];
      share = {timeline_.works[work].name, timeline_.works[work].kind, share.count + shares_[work].count,
               share.ns + shares_[work].ns};
    }
    for (auto& [name, share] : by_name) path_.work.push_back(std::move(share));
    std::stable_sort(path_.work.begin(), path_.work.end(),
                     [](const PathShare& a, const PathShare& b) { return a.ns > b.ns; });
  }

  const Timeline& timeline_;
  const IdleCauses& causes_;
  const Dependencies& graph_;
  const TimeSet& untraced_;
  Ns origin_, now_ = 0;
  std::vector<PathShare> shares_;  ///< By work.
  std::vector<bool> visited_;
  CriticalPath path_;
};

}  // namespace

CriticalPath find_critical_path(const Timeline& timeline, const IdleCauses& causes, const Dependencies& graph,
                                const TimeSet& untraced) {
  return PathWalk(timeline, causes, graph, untraced).walk();
}

}  // namespace gpuwork
