// Operations are taken in the order in which they were seen to start, each after the calls up to its own. Whatever a
// node waited for had ended by then, and so has been placed.
#include "reports/explain/replay.hpp"

#include <algorithm>
#include <limits>

namespace gpuwork {
namespace {

class Replayer {
 public:
  explicit Replayer(const Dependencies& graph)
      : graph_(graph), collective_starts_(graph.last_of_collective.size(), std::numeric_limits<Ns>::min()) {
    starts_.reserve(graph.operations.size());
    call_starts_.reserve(graph.calls.size());
  }

  Schedule run() {
    for (const OperationNode& operation : graph_.operations) {
      place_calls_through(operation.call);
      const Ns called = operation.call == kNone ? 0 : call_starts_[operation.call];
      const Ns start = after(operation.links, called + operation.launch_lag);
      if (operation.collective != kNone) {
        collective_starts_[operation.collective] = std::max(collective_starts_[operation.collective], start);
      }
      starts_.push_back(start);
    }
    place_calls_through(static_cast<Index>(graph_.calls.size()) - 1);

    Schedule schedule{.time = {starts_.front(), starts_.front()}};
    if (!call_starts_.empty()) schedule.time.start = std::min(schedule.time.start, call_starts_.front());
    schedule.ends.reserve(starts_.size());
    for (Index node = 0; node < std::ssize(starts_); ++node) {
      schedule.time.end = std::max(schedule.time.end, schedule.ends.emplace_back(end(node)));
    }
    for (Index call = 0; call < std::ssize(call_starts_); ++call) {
      const CallNode& node = graph_.calls[call];
      if (is_copy_call(node.kind) && node.operation != kNone)
        schedule.time.end = std::max(schedule.time.end, call_end(call));
    }
    return schedule;
  }

 private:
  [[nodiscard]] Ns end(Index node) const {
    const OperationNode& operation = graph_.operations[node];
    return (operation.collective == kNone ? starts_[node] : collective_starts_[operation.collective]) +
           operation.duration;
  }

  /// Where the clocks disagree, a link may point at what has not been placed yet. It is left out.
  [[nodiscard]] Ns after(std::span<const Link> links, Ns time) const {
    for (const Link& link : links) {
      if (link.node != kNone && link.node < std::ssize(starts_)) time = std::max(time, end(link.node) + link.lag);
    }
    return time;
  }

  [[nodiscard]] Ns call_end(Index call) const {
    return after(graph_.calls[call].waits, call_starts_[call] + graph_.calls[call].cost);
  }

  void place_calls_through(Index last) {
    while (std::ssize(call_starts_) <= last) {
      const CallNode& call = graph_.calls[call_starts_.size()];
      call_starts_.push_back((call.previous == kNone ? 0 : call_end(call.previous)) + call.pause);
    }
  }

  const Dependencies& graph_;
  std::vector<Ns> starts_, call_starts_, collective_starts_;
};

}  // namespace

Schedule replay(const Dependencies& graph) { return Replayer(graph).run(); }

}  // namespace gpuwork
