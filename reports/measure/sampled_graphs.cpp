#include "reports/measure/sampled_graphs.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "reports/base/lists.hpp"
#include "reports/model/check.hpp"

namespace gpuwork {

bool has_sampled_graphs(const Timeline& timeline) {
  return std::ranges::any_of(timeline.works, [](const Work& work) { return work.sampled_graph != 0; });
}

bool has_unseen_graphs(const Timeline& timeline) {
  std::set<std::int64_t> seen;
  for (const Work& work : timeline.works) {
    if (work.in_graph && work.sampled_graph != 0) seen.insert(work.sampled_graph);
  }
  return std::ranges::any_of(timeline.works, [&](const Work& work) {
    return work.kind == WorkKind::graph && !seen.contains(work.sampled_graph);
  });
}

// A replay's nodes may lie in two segments of a journal, and lack their call. So replays are counted by their nodes.
void GraphSamples::add(const Timeline& timeline, const std::function<bool(Index)>& keep) {
  if (!has_sampled_graphs(timeline)) return;
  const Operations& operations = timeline.operations;
  std::map<std::tuple<const Replays*, Index, std::int64_t>, std::int64_t> nodes_of_replay;
  for (Index i = 0; i < std::ssize(operations); ++i) {
    const Work& work = timeline.work_of(i);
    if (work.sampled_graph == 0 || (keep && !keep(i))) continue;
    Replays& replays = graphs_[{timeline.stream_of(i).process, work.sampled_graph}];
    if (work.kind == WorkKind::graph) {
      ++replays.whole;
    } else if (work.kind == WorkKind::kernel) {
      const Index call = operations.call[i];
      const std::int64_t nodes = ++nodes_of_replay[{&replays, call, call == kNone ? replays.whole : 0}];
      replays.nodes_of_one = std::max(replays.nodes_of_one, nodes);
      ++replays.nodes;
      replays.kernels[work.name].merge({1, operations.duration_ns[i]});
    }
  }
}

KernelSums GraphSamples::take_unseen_kernels() {
  constexpr std::int64_t kMostRemembered = 64;
  KernelSums unseen;
  for (Replays& replays : std::views::values(graphs_)) {
    if (replays.whole == 0 || replays.nodes == 0) continue;
    const double factor = static_cast<double>(std::exchange(replays.whole, 0)) *
                          static_cast<double>(replays.nodes_of_one) / static_cast<double>(replays.nodes);
    const auto scaled = [&](std::int64_t seen) -> std::int64_t {
      return std::llround(std::min(factor * static_cast<double>(seen), static_cast<double>(kMaxTimeNs)));
    };
    for (const auto& [name, sum] : replays.kernels) unseen[name].merge({scaled(sum.count), scaled(sum.total_ns), true});
    if (replays.nodes >= kMostRemembered * replays.nodes_of_one) replays.forget_half();
  }
  return unseen;
}

void GraphSamples::Replays::forget_half() {
  nodes = 0;
  for (KernelSum& sum : std::views::values(kernels)) {
    const std::int64_t kept = (sum.count + 1) / 2;
    sum = {kept, sum.total_ns / sum.count * kept};
    nodes += kept;
  }
}

std::int64_t count_picked_nodes(const Timeline& timeline, const Step& step) {
  return std::ranges::count_if(step.operations, [&](Index operation) {
    return timeline.work_of(operation).sampled_graph != 0 && timeline.work_of(operation).kind != WorkKind::graph;
  });
}

std::vector<const Step*> steps_traced_whole(const Timeline& timeline, const Steps& steps) {
  std::vector<const Step*> all = transformed(steps.steps, [](const Step& step) { return &step; });
  if (!has_sampled_graphs(timeline)) return all;
  std::vector<const Step*> whole = all;
  std::erase_if(whole, [&](const Step* step) { return count_picked_nodes(timeline, *step) > 0; });
  return whole.empty() ? all : whole;
}

}  // namespace gpuwork
