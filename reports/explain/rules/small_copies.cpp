// Runs of small copies with no other work between them, each replayed as one copy.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/base/number_text.hpp"
#include "reports/explain/rules.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

constexpr std::int64_t kSmallCopyBytes = std::int64_t{64} << 10;
constexpr std::size_t kFewestToBatch = 4;
/// This much of the pause before a call is the cost of making and tracing it, and goes with it.
constexpr Ns kCallPauseNs = 5000;
constexpr double kStagingBytesPerNs = 10;

struct CopyRun {
  std::vector<Index> copies;  ///< Operations.
  std::vector<Index> calls;   ///< Theirs, and the waits among them.
};

bool is_small_copy(const ReplayedPart& part, const CallNode& call) {
  if (!is_copy_call(call.kind) || call.operation == kNone) return false;
  const std::int64_t bytes = part.bytes(call.operation);
  return bytes >= 0 && bytes <= kSmallCopyBytes && part.work(call.operation).copies == 1;
}

/// The last copy carries all the bytes.
void batch_run(const ReplayedPart& part, const CopyRun& run, Change& change) {
  const Index last = run.copies.back();
  const Index last_call = part.graph.operations[last].call;
  for (const Index call : run.calls) {
    if (call > last_call) break;
    if (call != run.calls.front()) change.call(call).pause -= std::clamp<Ns>(change.call(call).pause, 0, kCallPauseNs);
    if (call != last_call) change.drop_call(call);
  }
  std::int64_t added_bytes = 0;
  for (const Index copy : run.copies) {
    change.affected.push_back(copy);
    if (copy == last) continue;
    change.blamed.emplace_back(part.stack(copy), 1);
    added_bytes += part.bytes(copy);
    change.drop_operation(copy);
  }
  const Work& work = part.work(last);
  double rate = part.pinned.of(part.device(last), is_host_copy(work) ? work.copy : CopyKind::HtoD).bytes_per_ns;
  if (is_staged(work)) rate = std::min(rate, kStagingBytesPerNs);
  change.operation(last).duration += std::llround(static_cast<double>(added_bytes) / rate);
}

}  // namespace

void batch_small_copies(const ReplayedPart& part, Change& change) {
  std::vector<CopyRun> runs(part.run.timeline.threads.size());
  std::int64_t batches = 0;
  const auto finish = [&](CopyRun& run) {
    if (run.copies.size() >= kFewestToBatch) {
      batch_run(part, run, change);
      ++batches;
    }
    run.copies.clear();
    run.calls.clear();
  };
  for (Index node = 0; node < std::ssize(part.graph.calls); ++node) {
    const CallNode& call = part.graph.calls[node];
    CopyRun& run = runs[part.thread(call)];
    const bool small = is_small_copy(part, call);
    if (!run.copies.empty()) {
      const Index first = run.copies.front();
      const bool alike = small && part.stream(first) == part.stream(call.operation) &&
                         part.work(first).copy == part.work(call.operation).copy;
      if (call.pause > kLaunchPauseNs || !(alike || is_host_wait(call.kind))) finish(run);
    }
    if (small) run.copies.push_back(call.operation);
    if (!run.copies.empty()) run.calls.push_back(node);
  }
  for (CopyRun& run : runs) finish(run);
  if (batches == 0) return;
  change.evidence = fmt::format("{} follow each other with no other work between them, and could be {}.",
                                Amount(part, change.affected).copies(), format_count(batches));
  change.advice =
      "Keep the pieces side by side in one buffer and copy that once, or pass them to cudaMemcpyBatchAsync. Each "
      "call costs microseconds, whatever its size.";
}

}  // namespace gpuwork
