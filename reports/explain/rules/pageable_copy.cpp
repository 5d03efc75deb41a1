// Copies of pageable memory, replayed as pinned ones.
#include <fmt/core.h>

#include <algorithm>

#include "reports/base/quantity.hpp"
#include "reports/explain/rules.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

/// Below this, a copy costs what its call costs, from any memory.
constexpr std::int64_t kWorthPinningBytes = std::int64_t{32} << 10;

/// A pageable download blocks even when it is called as asynchronous. The host still needs the data once it is
/// pinned, so the call goes on waiting unless the next one takes that over.
bool still_waits(const ReplayedPart& part, Index node) {
  const Index position = part.graph.operations[node].call;
  const std::vector<CallNode>& calls = part.graph.calls;
  if (calls[position].kind == CallKind::blocking_copy) return true;
  if (part.work(node).copy == CopyKind::HtoD) return false;
  if (position + 1 == std::ssize(calls) || calls[position + 1].previous != position) return true;
  const CallNode& next = calls[position + 1];
  return !is_host_wait(next.kind) && (next.operation == kNone || part.work(next.operation).copy != CopyKind::DtoH);
}

/// The DMA, and the part of the call in which its stream was free.
Ns staged_time(const ReplayedPart& part, Index node) {
  const OperationNode& operation = part.graph.operations[node];
  const Interval call = part.time(part.graph.calls[operation.call]);
  const Index before = operation.links.front().node;
  const Ns start = before == kNone ? call.start : std::max(call.start, part.time(before).end);
  return covered_ns({part.time(node), {std::min(start, call.end), call.end}});
}

}  // namespace

void pin_copies(const ReplayedPart& part, Change& change) {
  Ns staged = 0;
  for (Index node = 0; node < part.size(); ++node) {
    const Index call = part.graph.operations[node].call;
    if (part.bytes(node) < kWorthPinningBytes || !is_staged(part.work(node))) continue;
    change.affected.push_back(node);
    Ns& duration = change.operation(node).duration;
    const Ns cost = call == kNone ? duration : staged_time(part, node);
    staged += cost;
    change.blamed.emplace_back(part.stack(node), cost);
    duration = std::min(duration, part.pinned.of(part.device(node), part.work(node).copy).time_for(part.bytes(node)));
    if (call == kNone) continue;
    change.start_promptly(node);
    change.return_promptly(call);
    if (still_waits(part, node)) change.call(call).waits[0] = {node, part.graph.typical.wake};
  }
  if (change.affected.empty()) return;
  const Index first = change.affected.front();
  change.evidence =
      fmt::format("{} went through pageable memory, in {} with the staging. Pinned, the rate would be {}.",
                  Amount(part, change.affected).copies(), format_duration(static_cast<double>(staged)),
                  part.pinned.of(part.device(first), part.work(first).copy).describe());
  change.advice =
      "Allocate these host buffers once with cudaMallocHost or register them with cudaHostRegister (PyTorch: "
      "pin_memory=True). Pinning itself takes time, so it pays for buffers that are used again.";
}

}  // namespace gpuwork
