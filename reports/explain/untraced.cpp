#include "reports/explain/untraced.hpp"

#include <algorithm>
#include <map>

#include "reports/explain/migration_stalls.hpp"
#include "reports/model/tracer_rates.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

/// After a pause this long, a call costs the tracer as much as one with empty caches.
constexpr Ns kCoolingPauseNs = 10'000;

/// Lowers `time` by `owed`, but by no more than half. Returns what is still owed.
Ns pay(Ns& time, Ns owed) {
  const Ns paid = std::clamp<Ns>(time / 2, 0, owed);
  time -= paid;
  return owed - paid;
}

struct Flush {
  Interval time;
  Index thread = kNone;
};

class TracerRemover {
 public:
  TracerRemover(const ReplayedPart& part, const IdleCauses& causes) : graph(part.graph), part_(part), causes_(causes) {
    for (const Device& device : part.run.devices) rates_.push_back(tracer_rates(device));
    const Timeline& timeline = part.run.timeline;
    const Overheads& overheads = timeline.overheads;
    for (std::size_t i = 0; i < overheads.size(); ++i) {
      if (overheads.thread[i] == kNone || timeline.names[overheads.name[i]] != "buffer flush") continue;
      flushes_[timeline.threads[overheads.thread[i]].process].push_back(
          {{overheads.start_ns[i], overheads.start_ns[i] + overheads.duration_ns[i]}, overheads.thread[i]});
    }
  }

  void shorten_calls() {
    const Calls& calls = part_.run.timeline.calls;
    const Ns rate = host_rates().call_ns, colder = std::max<Ns>(host_rates().spaced_call_ns - rate, 0);
    // The calls between two nodes do little, and take about half as long to trace.
    std::vector<Ns> owed(part_.run.timeline.threads.size());
    Index row = graph.calls.empty() ? 0 : graph.calls.front().row;
    for (CallNode& call : graph.calls) {
      for (; row < call.row; ++row) {
        if (causes_.outermost(row) == row) owed[calls.thread[row]] += std::min(rate / 2, calls.duration_ns[row]);
      }
      ++row;
      const Interval time = part_.time(call);
      call.cost -= std::min(call.cost, causes_.tracing_within(part_.thread(call), time));
      if (call.kind == CallKind::launch) call.cost -= held_by_flush(call, time, call.cost - part_.graph.typical.call);
      const Ns own = rate + colder * std::clamp<Ns>(call.pause, 0, kCoolingPauseNs) / kCoolingPauseNs;
      const Ns rest = pay(call.cost, own) + std::exchange(owed[part_.thread(call)], 0);
      for (Link& wait : call.waits) {
        wait.lag -= held_by_flush(call, {time.end - wait.lag, time.end}, wait.lag - part_.graph.typical.wake);
        pay(wait.lag, own / 2);
      }
      if (call.previous == kNone || call.pause <= 0) continue;
      call.pause -= causes_.tracing_within(part_.thread(call), {time.start - call.pause, time.start});
      pay(call.pause, rest);
    }
    pay(graph.typical.call, rate);
    pay(graph.typical.launch, rate / 2);
    pay(graph.typical.wake, rate / 2);
    graph.typical.queue = std::max<Ns>(graph.typical.queue - host_rates().kernel_ns, 0);
    graph.typical.graph_launch_node = host_rates().graph_launch_node_ns;
    graph.typical.graph_queue = std::max<Ns>(graph.typical.graph_queue - host_rates().graph_node_ns, 0);
  }

  void shorten_launches() {
    std::vector<Ns> nodes(graph.calls.size());
    for (const OperationNode& operation : graph.operations) {
      if (operation.call != kNone) ++nodes[operation.call];
    }
    for (Index node = 0; node < part_.size(); ++node) {
      OperationNode& operation = graph.operations[node];
      const TracerRates& rates = rates_[part_.device(node)];
      const Work& work = part_.work(node);
      if (operation.call != kNone && graph.calls[operation.call].kind == CallKind::graph_launch) {
        launch_graph_at_once(node, rates.graph_launch_ns + nodes[operation.call] * rates.graph_launch_node_ns);
      } else if (operation.call != kNone) {
        const Ns shorter = part_.graph.calls[operation.call].cost - graph.calls[operation.call].cost;
        operation.launch_lag -= std::clamp<Ns>(operation.launch_lag - graph.typical.launch, 0, shorter);
      }
      if (work.kind != WorkKind::kernel) continue;
      Ns& gap = operation.stream().lag;
      const Ns owed = work.in_graph ? rates.graph_node_ns : rates.kernel_ns;
      gap -= std::clamp<Ns>(gap, 0, owed);
    }
  }

  void shorten_migrations() {
    for (const MigrationStall& stall : find_migration_stalls(part_)) {
      Ns& time = stall.time_in(graph);
      time -= std::clamp<Ns>(std::min(stall.count * rates_[stall.device].migration_ns, stall.ns * 3 / 4), 0,
                             std::max<Ns>(time, 0));
    }
  }

  Dependencies graph;

 private:
  [[nodiscard]] const TracerRates& host_rates() const { return rates_[part_.device(0)]; }

  /// A flush on CUPTI's own thread locks the program's calls out. Of the `excess` of a call that meets one in `time`,
  /// it explains as much as it lasts.
  [[nodiscard]] Ns held_by_flush(const CallNode& call, Interval time, Ns excess) const {
    const auto own = flushes_.find(part_.run.timeline.threads[part_.thread(call)].process);
    if (excess <= 0 || own == flushes_.end()) return 0;
    auto flush = std::ranges::lower_bound(own->second, time.end, {}, [](const Flush& each) { return each.time.start; });
    if (flush == own->second.begin()) return 0;
    --flush;
    return flush->time.end > time.start && flush->thread != part_.thread(call) ? std::min(excess, flush->time.length())
                                                                               : 0;
  }

  /// The tracer prepares each node during the call, and the nodes start as it goes.
  void launch_graph_at_once(Index node, Ns call_ns) {
    OperationNode& operation = graph.operations[node];
    CallNode& call = graph.calls[operation.call];
    call.cost = std::min(call.cost, call_ns);
    operation.launch_lag = std::min(operation.launch_lag, std::max(call_ns, graph.typical.launch));
    if (part_.time(node).start > part_.time(call).end) return;
    for (Link& link : operation.links) link.lag = std::min(link.lag, part_.graph.typical.queue);
  }

  const ReplayedPart& part_;
  const IdleCauses& causes_;
  std::vector<TracerRates> rates_;               ///< By device.
  std::map<Index, std::vector<Flush>> flushes_;  ///< By process, in order.
};

}  // namespace

Dependencies without_tracer(const ReplayedPart& traced, const IdleCauses& causes) {
  TracerRemover remover(traced, causes);
  remover.shorten_calls();
  remover.shorten_launches();
  remover.shorten_migrations();
  return std::move(remover.graph);
}

}  // namespace gpuwork
