// Copies of pageable memory, replayed as pinned ones.
#include <fmt/core.h>

#include <algorithm>

#include "reports/base/quantity.hpp"
#include "reports/explain/rules/rules.hpp"
#include "reports/explain/work_kind.hpp"

namespace gpuwork {
namespace {

/// Below this, a copy costs what its call costs, from any memory.
constexpr std::int64_t kWorthPinningBytes = std::int64_t{32} << 10;

/// A pageable download blocks even when it is called as asynchronous. The host still needs the data once it is
/// pinned, so the call goes on waiting unless the next one takes that over.
bool still_waits(const Scene& scene, Index node) {
  const Index position = scene.graph.operations[node].call;
  const std::vector<CallNode>& calls = scene.graph.calls;
  if (calls[position].kind == CallKind::blocking_copy) return true;
  if (scene.work(node).copy == CopyKind::HtoD) return false;
  if (position + 1 == std::ssize(calls) || calls[position + 1].previous != position) return true;
  const CallNode& next = calls[position + 1];
  return !is_host_wait(next.kind) && (next.operation == kNone || scene.work(next.operation).copy != CopyKind::DtoH);
}

/// The DMA, and the part of the call in which its stream was free.
Ns staged_time(const Scene& scene, Index node) {
  const OperationNode& operation = scene.graph.operations[node];
  const Interval call = scene.time(scene.graph.calls[operation.call]);
  const Index before = operation.links.front().node;
  const Ns start = before == kNone ? call.start : std::max(call.start, scene.time(before).end);
  return covered_ns({scene.time(node), {std::min(start, call.end), call.end}});
}

}  // namespace

void pin_copies(const Scene& scene, Change& change) {
  Ns staged = 0;
  for (Index node = 0; node < scene.size(); ++node) {
    const Index call = scene.graph.operations[node].call;
    if (scene.bytes(node) < kWorthPinningBytes || !is_staged(scene.work(node))) continue;
    change.subjects.push_back(node);
    Ns& duration = change.operation(node).duration;
    staged += call == kNone ? duration : staged_time(scene, node);
    duration =
        std::min(duration, scene.pinned.of(scene.device(node), scene.work(node).copy).time_for(scene.bytes(node)));
    if (call == kNone) continue;
    change.start_promptly(node);
    change.return_promptly(call);
    if (still_waits(scene, node)) change.call(call).waits[0] = {node, scene.graph.typical.wake};
  }
  if (change.subjects.empty()) return;
  const Index first = change.subjects.front();
  change.evidence =
      fmt::format("{} went through pageable memory, in {} with the staging. Pinned, the rate would be {}.",
                  Amount(scene, change.subjects).copies(), format_duration(static_cast<double>(staged)),
                  scene.pinned.of(scene.device(first), scene.work(first).copy).describe());
  change.advice =
      "Allocate these host buffers once with cudaMallocHost or register them with cudaHostRegister (PyTorch: "
      "pin_memory=True). Pinning itself takes time, so it pays for buffers that are used again.";
}

}  // namespace gpuwork
