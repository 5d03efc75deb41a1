#include "reports/journal/stuck_works.hpp"

#include <algorithm>
#include <ranges>

#include "reports/base/error.hpp"
#include "reports/journal/demangle.hpp"
#include "reports/journal/loss.hpp"

namespace gpuwork::journal {
namespace {

/// Each is held against all others, and has a copy of the threads.
constexpr std::size_t kMostHangs = 256, kMostThreads = 256;

}  // namespace

void StuckWorks::add(const StuckWork& work, Index process) {
  if (work.behind < 0 || work.seen.unix_ns < work.place.start.unix_ns || work.noticed.unix_ns < work.seen.unix_ns)
    throw InputError("a wrong description of stuck work");
  last_noticed_ns_ = since_origin(work.noticed);
  if (found_.size() >= kMostHangs) return;
  found_[work.id] = {{.process = process,
                      .kind = work.kind,
                      .name = demangled(work.name.view),
                      .in_graph = work.place.in_graph,
                      .device = work.place.device,
                      .stream = work.place.stream,
                      .since_ns = since_origin(work.place.start),
                      .seen_ns = since_origin(work.seen),
                      .noticed_ns = last_noticed_ns_,
                      .behind = work.behind,
                      .next = demangled(work.next.view)},
                     work.place.launch.id,
                     stacks_.find(work.stack)};
}

void StuckWorks::add(const StuckThread& thread) {
  std::vector<HangThread>& threads = threads_[last_noticed_ns_];
  const std::string_view function = thread.function.view;
  if (threads.size() < kMostThreads) {
    threads.push_back({.id = thread.thread,
                       .call = std::string(function.substr(0, function.find('_'))),
                       .frames = frames_in(stacks_.find(thread.stack))});
  }
}

void StuckWorks::add(const StuckEnd& end) {
  const auto found = found_.find(end.id);
  if (found != found_.end()) found->second.hang.ended_ns = std::max(since_origin(end.time), found->second.hang.seen_ns);
}

std::vector<Frame> StuckWorks::frames_in(Index stack) const {
  return transformed(frames_of(run_.timeline, stack), [&](Index frame) { return run_.timeline.frames[frame]; });
}

std::optional<std::int64_t> StuckWorks::stream_awaited_by(const Found& waiting,
                                                          std::span<const std::pair<Wait, EventRecord>> waits) const {
  for (const auto& [wait, event] : waits) {
    if (wait.kind != WaitKind::stream_on_event || wait.stream != waiting.hang.stream || wait.call.id > waiting.launch)
      continue;
    for (const Found& other : std::views::values(found_)) {
      const bool still_hangs = other.hang.ended_ns.value_or(INT64_MAX) > waiting.hang.seen_ns;
      if (&other != &waiting && still_hangs && other.hang.stream == event.stream && other.launch < event.call.id)
        return event.stream;
    }
  }
  return std::nullopt;
}

void StuckWorks::finish(std::span<const std::pair<Wait, EventRecord>> waits,
                        const std::function<std::string(std::int64_t)>& thread_name) {
  for (const Found& each : std::views::values(found_)) {
    Hang& hang = run_.hangs.emplace_back(each.hang);
    hang.frames = frames_in(stacks_.of_call(each.launch));
    std::ranges::copy(frames_in(each.node_stack), std::back_inserter(hang.frames));
    hang.waits_for_stream = stream_awaited_by(each, waits);
    hang.threads = threads_[hang.noticed_ns];
    for (HangThread& thread : hang.threads) thread.name = thread_name(thread.id);
    if (!hang.ended_ns) ++run_.loss[loss::kStuckWork];
  }
}

}  // namespace gpuwork::journal
