// Marks the work of each graph that `--graphs sample` has followed with that graph's number.
#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "reports/journal/records.hpp"
#include "reports/model/table.hpp"
#include "reports/model/timeline.hpp"

namespace gpuwork::journal {

class GraphReplays {
 public:
  void add(const GraphReplay& replay) { graphs_[replay.call.id] = replay.graph; }

  /// `launches` are the correlation ids of the timeline's last operations. `position_of` adds to its works.
  void mark(Timeline& timeline, std::span<const std::int64_t> launches, Interner<Work>& position_of) const {
    if (graphs_.empty()) return;
    const auto works = std::span(timeline.operations.work).last(launches.size());
    std::map<std::pair<Index, std::int64_t>, Index> marked;
    for (std::size_t i = 0; i < launches.size(); ++i) {
      const auto graph = graphs_.find(launches[i]);
      if (graph == graphs_.end()) continue;
      const auto [known, added] = marked.try_emplace({works[i], graph->second});
      if (added) {
        Work of_graph = timeline.works[works[i]];
        of_graph.sampled_graph = graph->second;
        known->second = position_of(of_graph);
      }
      works[i] = known->second;
    }
  }

 private:
  std::unordered_map<std::int64_t, std::int64_t> graphs_;  // By the correlation id of the launch.
};

}  // namespace gpuwork::journal
