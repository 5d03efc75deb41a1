#include "profiler/capture/graph_sampler.hpp"

#include <utility>

namespace gpuwork::capture {
namespace {

constexpr std::string_view kInstantiate = "cuGraphInstantiate", kLaunch = "cuGraphLaunch",
                           kDestroy = "cuGraphExecDestroy";

template <class Argument>
Argument first_argument(const CUpti_CallbackData& call) {
  return *static_cast<const Argument*>(call.functionParams);
}

}  // namespace

bool GraphSampler::follows(std::string_view function) {
  return function.starts_with(kInstantiate) || function == kLaunch || function == kDestroy ||
         function == "cuGraphExecUpdate" || function == "cuGraphUpload";
}

void GraphSampler::set_tracing(bool on) {
  const std::scoped_lock lock(mutex_);
  tracing_ = on;
  update();
}

void GraphSampler::on_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const std::string_view function = driver_api_.name(id);
  if (!follows(function)) return;
  const std::scoped_lock lock(mutex_);
  if (call.callbackSite == CUPTI_API_ENTER) {
    ++calls_.at(*call.correlationData = enter(function, call));
  } else {
    --calls_.at(*call.correlationData);
    if (function.starts_with(kInstantiate) && *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS)
      graphs_[*first_argument<CUgraphExec*>(call)] = {++last_graph_};
  }
  update();
}

GraphSampler::Need GraphSampler::enter(std::string_view function, const CUpti_CallbackData& call) {
  if (function.starts_with(kInstantiate)) return kWhole;
  const auto known = graphs_.find(first_argument<CUgraphExec>(call));
  if (known == graphs_.end()) return kByNode;
  if (function == kDestroy) graphs_.erase(known);
  if (function != kLaunch) return function == kDestroy ? kNothing : kWhole;
  if (!picks_ || !tracing_) return kNothing;
  sink_.write(journal::GraphReplay{{call.correlationId}, known->second.graph});
  // A first replay uploads the graph, and is unlike the others.
  return known->second.count++ % kOneIn == 1 ? kByNode : kNothing;
}

void GraphSampler::update() {
  const bool whole = calls_[kWhole] > 0 || (tracing_ && calls_[kByNode] == 0);
  if (std::exchange(whole_, whole) != whole) trace_whole_(whole);
}

}  // namespace gpuwork::capture
