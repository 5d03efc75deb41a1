// Repeated stretches of launches that leave the GPU idle, each replayed as one launch of a graph.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/explain/host_exchanges.hpp"
#include "reports/explain/rules.hpp"
#include "reports/model/intervals.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kFewestGraphNodes = 10, kMostGraphNodes = 2000;
constexpr int kFewestRepeats = 3;
constexpr double kLeastIdleShare = 0.25;
constexpr std::ptrdiff_t kLeastCapturedOneIn = 4;
/// Within a step, a pause up to this long is taken to be a framework's dispatch, which a graph replaces too.
constexpr Ns kDispatchPauseNs = 1'000'000;
/// A graph cannot hold a blocking read, and a step with more of them than this falls into too many pieces.
constexpr std::ptrdiff_t kMostReadsInAStep = 8;

struct LaunchStretch {
  std::vector<Index> calls, operations;
  Ns next_step = 0;
};

class GraphMaker {
 public:
  GraphMaker(const ReplayedPart& part, Change& change) : part_(part), change_(change) {
    const Timeline& timeline = part.run.timeline;
    std::vector<int> of_work(timeline.works.size());
    for (Index node = 0; node < part.size(); ++node) ++of_work[timeline.operations.work[part.row(node)]];
    for (std::size_t work = 0; work < of_work.size(); ++work) {
      const Work& what = timeline.works[work];
      fits_.push_back((part.repeats || of_work[work] >= kFewestRepeats) && !what.in_graph && !is_staged(what));
    }
  }

  void run() {
    std::map<Index, LaunchStretch> of_process;
    for (Index node = 0; node < std::ssize(part_.graph.calls); ++node) {
      const CallNode& call = part_.graph.calls[node];
      LaunchStretch& stretch = of_process[part_.process(call)];
      const bool member = can_be_captured(call);
      if (!member || !continues(stretch, call)) finish(stretch);
      if (!member || (stretch.calls.empty() && call.operation == kNone)) continue;
      if (stretch.calls.empty()) stretch.next_step = step_after(part_.time(call).start);
      stretch.calls.push_back(node);
      if (call.operation != kNone) stretch.operations.push_back(call.operation);
    }
    for (auto& [process, stretch] : of_process) finish(stretch);
  }

  std::int64_t graphs = 0;
  Ns idle_ns = 0;

 private:
  [[nodiscard]] bool can_be_captured(const CallNode& call) const {
    if (call.kind == CallKind::stream_wait_for_event) return true;
    if (call.operation == kNone || (call.kind != CallKind::launch && call.kind != CallKind::async_copy)) return false;
    if (call.cost > kDispatchPauseNs) return false;  // It loads its kernel, which a graph must too.
    return part_.graph.operations[call.operation].held <= kLaunchPauseNs &&
           fits_[part_.run.timeline.operations.work[part_.row(call.operation)]];
  }

  /// The first launch of the next step; 0 outside the steps.
  [[nodiscard]] Ns step_after(Ns time) const {
    const std::ptrdiff_t begun = part_.step_at(time);
    if (begun == 0 || time > part_.steps.back().time.end) return 0;
    return begun < part_.step_count() ? part_.steps[begun].first_launch_ns : part_.steps.back().time.end + 1;
  }

  [[nodiscard]] bool continues(const LaunchStretch& stretch, const CallNode& call) const {
    if (stretch.calls.empty() || call.previous != stretch.calls.back()) return false;
    const bool in_step = part_.time(call).start < stretch.next_step;
    const bool new_step = !in_step && stretch.next_step > 0;
    if (stretch.operations.size() >= (new_step ? kFewestGraphNodes : kMostGraphNodes)) return false;
    return call.pause <= (in_step ? kDispatchPauseNs : kLaunchPauseNs);
  }

  void finish(LaunchStretch& stretch) {
    if (stretch.operations.size() >= kFewestGraphNodes) {
      std::sort(stretch.operations.begin(), stretch.operations.end());
      const Totals totals = part_.totals(stretch.operations);
      const auto idle = static_cast<double>(totals.split_ns.idle);
      if (totals.kernel_count + totals.graph_count > 0 &&
          idle >= kLeastIdleShare * static_cast<double>(totals.span_ns)) {
        idle_ns += totals.split_ns.idle;
        make_graph(stretch);
      }
    }
    stretch.calls.clear();
    stretch.operations.clear();
  }

  void make_graph(const LaunchStretch& stretch) {
    ++graphs;
    for (const Index call : stretch.calls) {
      change_.drop_call(call);
      if (call != stretch.calls.front()) change_.call(call).pause = 0;
    }
    change_.call(stretch.calls.front()).pause += part_.graph.typical.graph_launch_node * std::ssize(stretch.operations);
    change_.call(stretch.calls.back()).cost = part_.graph.typical.call;
    for (const Index node : stretch.operations) {
      change_.affected.push_back(node);
      change_.blamed.emplace_back(part_.stack(node), 1);
      change_.start_promptly(node);
      for (Link& link : change_.operation(node).links) link.lag = std::min(link.lag, part_.graph.typical.graph_queue);
    }
  }

  const ReplayedPart& part_;
  Change& change_;
  std::vector<bool> fits_;  ///< By work.
};

/// What a program that uses graphs leaves outside them, it most likely cannot capture.
bool uses_graphs(const ReplayedPart& part) {
  const auto launches = std::ranges::count(part.graph.calls, CallKind::graph_launch, &CallNode::kind);
  return launches >= std::max<std::ptrdiff_t>(part.step_count() / 2, part.step_count() == 1 ? 1 : kFewestRepeats);
}

}  // namespace

void launch_as_graph(const ReplayedPart& part, Change& change) {
  const std::ptrdiff_t reads = std::ssize(find_blocking_reads(part));
  if (uses_graphs(part) ||
      (!part.steps.empty() && reads > kMostReadsInAStep * part.step_count() * std::ssize(part.run.processes)))
    return;
  GraphMaker maker(part, change);
  maker.run();
  // A few stretches of a loop, in which a launch happened to stall, are no reason to capture it.
  if (!part.steps.empty() && kLeastCapturedOneIn * std::ssize(change.affected) < part.size()) change.affected.clear();
  if (change.affected.empty()) return;
  const Amount amount(part, change.affected);
  change.evidence =
      fmt::format("{} launches in {} keep the GPU busy for {} and leave it idle for {}{}.", format_count(amount.count),
                  counted(maker.graphs, "stretch"), amount.time(), format_duration(static_cast<double>(maker.idle_ns)),
                  maker.graphs > 1 ? ", apart from the gaps between stretches" : "");
  change.advice =
      "Capture such a stretch once as a CUDA graph and launch that (PyTorch: torch.cuda.graph, or torch.compile), or "
      "fuse its kernels.";
  if (reads > 0) change.advice += " The host's reads must stay outside the graph.";
}

}  // namespace gpuwork
