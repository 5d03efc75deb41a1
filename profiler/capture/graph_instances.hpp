// The calls of the driver with which `--graphs sample` keeps a second instance of a graph.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <functional>

namespace gpuwork::capture {

struct GraphInstances {
  /// Without those of child graphs.
  std::function<std::size_t(CUcontext, CUgraph)> count_nodes;
  /// Null if the driver refuses.
  std::function<CUgraphExec(CUcontext, CUgraph, std::uint64_t flags)> instantiate;
  std::function<void(CUcontext, CUgraphExec)> destroy;
};

/// They may be called inside a callback of CUPTI, because each runs on a new thread and waits for it.
GraphInstances instances_of_driver();

/// Whether this is such a thread.
bool makes_graph_instances();

}  // namespace gpuwork::capture
