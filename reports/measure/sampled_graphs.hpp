// What follows from `--graphs sample`, which traces a few replays of each graph by node and the rest whole.
#pragma once

#include <functional>
#include <map>

#include "reports/measure/steps.hpp"

namespace gpuwork {

bool has_sampled_graphs(const Timeline& timeline);

/// Whether a graph was only ever traced whole, so that nothing stands for its kernels.
bool has_unseen_graphs(const Timeline& timeline);

/// Estimates the kernels inside the replays that were traced whole: each is taken for the mean one of its graph that
/// was traced by node.
class GraphSamples {
 public:
  /// Only what `keep` takes counts, if there is one. Further timelines must have the same processes.
  void add(const Timeline& timeline, const std::function<bool(Index)>& keep = {});

  /// Of the whole replays since the last call, as far as their graph has had a sample. Old samples fade.
  KernelSums take_unseen_kernels();
  [[nodiscard]] std::size_t graph_count() const { return graphs_.size(); }

 private:
  struct Replays {
    std::int64_t whole = 0, nodes = 0, nodes_of_one = 0;  ///< Only kernels count as nodes.
    KernelSums kernels;

    void forget_half();
  };
  std::map<std::pair<Index, std::int64_t>, Replays> graphs_;  ///< By process and number.
};

/// The step's operations that belong to replays which were picked for tracing by node. That slows a step.
std::int64_t count_picked_nodes(const Timeline& timeline, const Step& step);

/// The steps without any such. All, if each has some.
std::vector<const Step*> steps_traced_whole(const Timeline& timeline, const Steps& steps);

}  // namespace gpuwork
