#include "reports/measure/sampled_graphs.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "reports/base/lists.hpp"
#include "reports/model/check.hpp"

namespace gpuwork {

bool has_sampled_graphs(const Timeline& timeline) {
  return std::ranges::any_of(timeline.works, [](const Work& work) { return work.sampled_graph != 0; });
}

void GraphSamples::add(const Timeline& timeline, const std::function<bool(Index)>& keep) {
  if (!has_sampled_graphs(timeline)) return;
  const Operations& operations = timeline.operations;
  std::set<std::pair<const Replays*, Index>> calls;
  for (Index i = 0; i < std::ssize(operations); ++i) {
    const Work& work = timeline.work_of(i);
    if (work.sampled_graph == 0 || (keep && !keep(i))) continue;
    Replays& replays = graphs_[{timeline.stream_of(i).process, work.sampled_graph}];
    if (work.kind == WorkKind::graph) {
      ++replays.whole;
    } else if (calls.emplace(&replays, operations.call[i]).second) {
      ++replays.by_node;
    }
    if (work.kind == WorkKind::kernel) replays.kernels[work.name].merge({1, operations.duration_ns[i]});
  }
}

KernelSums GraphSamples::unseen_kernels() const {
  KernelSums unseen;
  for (const Replays& replays : std::views::values(graphs_)) {
    if (replays.whole == 0) continue;
    const auto scaled = [&](std::int64_t seen) -> std::int64_t {
      const double factor = static_cast<double>(replays.whole) / static_cast<double>(replays.by_node);
      return std::llround(std::min(factor * static_cast<double>(seen), static_cast<double>(kMaxTimeNs)));
    };
    for (const auto& [name, sum] : replays.kernels) unseen[name].merge({scaled(sum.count), scaled(sum.total_ns), true});
  }
  return unseen;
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
