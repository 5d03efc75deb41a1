// Waits whose only effect is an order that the stream keeps anyway.
#include <fmt/core.h>

#include "reports/base/number_text.hpp"
#include "reports/explain/rules.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kFewestNeedlessWaits = 3;

/// What a thread has launched since it last waited.
struct SinceWait {
  Index last = kNone;
  bool one_stream = true, touches_host = false;
  std::vector<Index> waits;  ///< Needless, if the next launch is on the stream of `awaited`.
  Index awaited = kNone;
};

}  // namespace

void drop_needless_waits(const ReplayedPart& part, Change& change) {
  // Pages that move to the host show that it reads managed memory after the waits.
  if (std::ranges::any_of(part.graph.migrations,
                          [&](Index row) { return is_download(part.run.timeline.work_of(row).copy); }))
    return;
  std::vector<SinceWait> threads(part.run.timeline.threads.size());
  std::vector<Index> needless, awaited;
  for (Index node = 0; node < std::ssize(part.graph.calls); ++node) {
    const CallNode& call = part.graph.calls[node];
    SinceWait& since = threads[part.thread(call)];
    if (call.kind == CallKind::device_wait || call.kind == CallKind::stream_wait) {
      const bool idle = since.last != kNone && since.one_stream && !since.touches_host;
      if (idle) since.awaited = since.last;
      if (idle || !since.waits.empty()) since.waits.push_back(node);
      since = {.waits = std::move(since.waits), .awaited = since.awaited};
    } else if (call.operation != kNone) {
      if (!since.waits.empty() && part.stream(since.awaited) == part.stream(call.operation)) {
        needless.insert(needless.end(), since.waits.begin(), since.waits.end());
        awaited.push_back(since.awaited);
      }
      since.waits.clear();
      const Work& work = part.work(call.operation);
      // A graph may hold copies.
      since.touches_host = since.touches_host || is_host_copy(work) || call.kind == CallKind::graph_launch;
      since.one_stream =
          since.one_stream && (since.last == kNone || part.stream(since.last) == part.stream(call.operation));
      since.last = call.operation;
    } else {
      since.waits.clear();
    }
  }
  if (needless.size() < kFewestNeedlessWaits) return;
  for (const Index wait : needless) {
    change.drop_call(wait);
    change.blamed.emplace_back(part.stack(part.graph.calls[wait]), 1);
  }
  change.affected = std::move(awaited);
  change.evidence = fmt::format(
      "The host waited {} times for work that copies nothing to or from it, and then launched on the same stream.",
      format_count(std::ssize(needless)));
  change.advice =
      "Remove these synchronisations: a stream keeps its order without them. They are needed only if the host then "
      "reads managed or mapped memory, or a clock.";
}

}  // namespace gpuwork
