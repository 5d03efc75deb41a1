#include "reports/explain/event_waits.hpp"

#include <algorithm>
#include <tuple>

namespace gpuwork {

EventWaits::EventWaits(const Timeline& timeline) {
  const Waits& waits = timeline.waits;
  const Operations& operations = timeline.operations;
  if (std::all_of(waits.event_stream.begin(), waits.event_stream.end(), [](Index i) { return i == kNone; })) return;

  // A stream runs its work in the order of launch.
  std::vector<std::vector<Index>> of_stream(timeline.streams.size());
  for (Index i = 0; i < std::ssize(operations); ++i) {
    if (operations.call[i] != kNone) of_stream[operations.stream[i]].push_back(i);
  }
  const auto first_after = [&](Index stream, Index call) {
    return std::partition_point(of_stream[stream].begin(), of_stream[stream].end(),
                                [&](Index operation) { return operations.call[operation] < call; });
  };
  for (std::size_t i = 0; i < waits.size(); ++i) {
    if (waits.call[i] == kNone || waits.event_stream[i] == kNone || waits.event_call[i] == kNone) continue;
    const auto after_event = first_after(waits.event_stream[i], waits.event_call[i]);
    if (after_event == of_stream[waits.event_stream[i]].begin()) continue;
    const Index awaited = *std::prev(after_event);
    if (waits.kind[i] != WaitKind::stream_on_event) {
      by_call_.emplace_back(waits.call[i], awaited);
    } else if (waits.stream[i] != kNone) {
      const auto waiter = first_after(waits.stream[i], waits.call[i]);
      if (waiter != of_stream[waits.stream[i]].end()) by_operation_.emplace_back(*waiter, awaited);
    }
  }
  for (Pairs* pairs : {&by_operation_, &by_call_}) {
    std::sort(pairs->begin(), pairs->end(), [&](const auto& a, const auto& b) {
      return std::tuple(a.first, operations.end_ns(b.second), b.second) <
             std::tuple(b.first, operations.end_ns(a.second), a.second);
    });
  }
}

Index EventWaits::find(const Pairs& pairs, Index waiter) {
  const auto found =
      std::partition_point(pairs.begin(), pairs.end(), [&](const auto& pair) { return pair.first < waiter; });
  return found != pairs.end() && found->first == waiter ? found->second : kNone;
}

}  // namespace gpuwork
