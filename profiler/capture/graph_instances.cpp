#include "profiler/capture/graph_instances.hpp"

#include "profiler/base/driver_function.hpp"
#include "profiler/capture/background.hpp"

namespace gpuwork::capture {
namespace {

thread_local bool is_own_thread = false;

void on_own_thread(CUcontext context, const std::function<void()>& work) {
  thread_without_signals([&] {
    is_own_thread = true;
    // No call of ours may spoil a capture that another thread has under way.
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    GPUWORK_DRIVER(cuThreadExchangeStreamCaptureMode)(&mode);
    GPUWORK_DRIVER(cuCtxSetCurrent)(context);
    work();
  }).join();
}

std::size_t count_nodes(CUcontext context, CUgraph graph) {
  std::size_t count = 0;
  on_own_thread(context, [&] { GPUWORK_DRIVER(cuGraphGetNodes)(graph, nullptr, &count); });
  return count;
}

CUgraphExec instantiate(CUcontext context, CUgraph graph, std::uint64_t flags) {
  CUgraphExec instance = nullptr;
  on_own_thread(context, [&] {
    if (GPUWORK_DRIVER(cuGraphInstantiateWithFlags)(&instance, graph, flags) != CUDA_SUCCESS) instance = nullptr;
  });
  return instance;
}

void destroy(CUcontext context, CUgraphExec instance) {
  on_own_thread(context, [&] { GPUWORK_DRIVER(cuGraphExecDestroy)(instance); });
}

}  // namespace

GraphInstances instances_of_driver() { return {count_nodes, instantiate, destroy}; }

bool makes_graph_instances() { return is_own_thread; }

}  // namespace gpuwork::capture
