#include "profiler/capture/graph_sampler.hpp"

#include <utility>

namespace gpuwork::capture {
namespace {

constexpr std::string_view kLaunch = "cuGraphLaunch", kDestroy = "cuGraphExecDestroy";

bool prepares_graph(std::string_view function) {
  return function.starts_with("cuGraphInstantiate") || function == "cuGraphExecUpdate" || function == "cuGraphUpload";
}

/// It is the first argument of both functions.
CUgraphExec graph_in(const CUpti_CallbackData& call) { return *static_cast<const CUgraphExec*>(call.functionParams); }

}  // namespace

bool GraphSampler::follows(std::string_view function) {
  return function == kLaunch || function == kDestroy || prepares_graph(function);
}

void GraphSampler::set_tracing(bool on) {
  const std::scoped_lock lock(mutex_);
  tracing_ = on;
  update();
}

void GraphSampler::on_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const std::string_view function = driver_api_.name(id);
  if (!follows(function)) return;
  const bool entering = call.callbackSite == CUPTI_API_ENTER;
  const std::scoped_lock lock(mutex_);
  if (function == kDestroy) {
    if (entering) graphs_.erase(graph_in(call));
  } else if (function != kLaunch) {
    instantiating_ += entering ? 1 : -1;
  } else if (entering) {
    *call.correlationData = tracing_ && begin_launch(graph_in(call), call.correlationId) ? 1 : 0;
    launching_by_node_ += static_cast<int>(*call.correlationData);
  } else {
    launching_by_node_ -= static_cast<int>(*call.correlationData);
  }
  update();
}

// A first replay uploads the graph, and is unlike the others.
bool GraphSampler::begin_launch(CUgraphExec handle, std::uint32_t correlation) {
  Replays& replays = graphs_[handle];
  if (replays.graph == 0) replays.graph = ++last_graph_;
  sink_.write(journal::GraphReplay{{correlation}, replays.graph});
  return replays.count++ % kOneIn == 1;
}

void GraphSampler::update() {
  const bool whole = instantiating_ > 0 || (tracing_ && launching_by_node_ == 0);
  if (std::exchange(whole_, whole) != whole) trace_whole_(whole);
}

}  // namespace gpuwork::capture
