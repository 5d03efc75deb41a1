#include "profiler/capture/graph_sampler.hpp"

#include <utility>

#include "profiler/capture/waits.hpp"

namespace gpuwork::capture {
namespace {

constexpr std::string_view kInstantiate = "cuGraphInstantiate", kLaunch = "cuGraphLaunch", kUpload = "cuGraphUpload",
                           kDestroy = "cuGraphExecDestroy";
/// Copies that were dropped before their first pick, less those that were of use. Each costs as much time as its graph.
constexpr std::int64_t kMostUnusedCopies = 64;
/// A launch may block until another thread has launched, so none waits for another for longer.
constexpr std::chrono::seconds kPatience{1};

constexpr const char* kChanged = "the program changes them after instantiating them";
constexpr const char* kRefused = "CUDA allows no second instance, as of graphs that allocate or have conditions";
constexpr const char* kTooMany = "the sampled ones already have 20,000 nodes";
constexpr const char* kShortLived = "most of the program's graphs are destroyed or changed before a second replay";
constexpr const char* kNoChance = "each replay is on another stream, or beside another thread's";
constexpr const char* kGpuLaunches = "the program has graphs that the GPU may launch";

bool changes_instance(std::string_view function) {
  return function == "cuGraphNodeSetEnabled" ||
         (function.starts_with("cuGraphExec") && function != kDestroy && !function.starts_with("cuGraphExecGet"));
}

std::uint64_t flags_of(std::string_view function, const CUpti_CallbackData& call) {
  if (function == "cuGraphInstantiateWithFlags") return arguments_of<cuGraphInstantiateWithFlags_params>(call).flags;
  if (function != "cuGraphInstantiateWithParams") return 0;
  return arguments_of<cuGraphInstantiateWithParams_params>(call).instantiateParams->flags;
}

}  // namespace

bool GraphSampler::follows(std::string_view function) {
  return function.starts_with("cuGraph") && (function.starts_with(kInstantiate) || function == kLaunch ||
                                             function == kUpload || function == kDestroy || changes_instance(function));
}

GraphSampler::GraphSampler(const Cupti& cupti, const ApiNames& driver_api, journal::Sink& sink,
                           GraphInstances instances, std::function<void(bool)> trace_whole)
    : cupti_(cupti),
      driver_api_(driver_api),
      sink_(sink),
      instances_(std::move(instances)),
      trace_whole_(std::move(trace_whole)) {}

void GraphSampler::set_tracing(bool on) {
  const std::scoped_lock lock(mutex_);
  tracing_ = on;
}

void GraphSampler::on_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (!followed_[id] || makes_graph_instances()) return;
  const std::string_view function = driver_api_.name(id);
  Lock lock(mutex_);
  if (call.callbackSite == CUPTI_API_ENTER) {
    *call.correlationData = kNothing;
    const Need need = function == kLaunch ? choose_instance(id, call) : kWhole;
    begin(need, lock);
    *call.correlationData = need;
    if (function == kDestroy || changes_instance(function)) drop_copy(function == kDestroy, call, lock);
    return;
  }
  if (function.starts_with(kInstantiate) && *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS)
    add_graph(function, call, lock);
  end(static_cast<Need>(*call.correlationData));
}

GraphSampler::Need GraphSampler::choose_instance(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const auto& arguments = arguments_of<cuGraphLaunch_params>(call);
  const auto known = graphs_.find(arguments.hGraph);
  if (known == graphs_.end()) return kWhole;
  Graph& graph = known->second;
  if (tracing_) sink_.write(journal::GraphReplay{{call.correlationId}, graph.number});
  const std::int64_t stream =
      identify_stream(cupti_, call, arguments.hStream, driver_api_.per_thread_stream(id)).stream;
  graph.last_was_copy = picks(graph, stream);
  graph.last_stream = stream;
  if (!graph.last_was_copy) return kWhole;
  const_cast<cuGraphLaunch_params&>(arguments).hGraph = graph.copy;
  return kByNode;
}

// The launches of one instance run in their order, even on different streams. Between two instances only a stream
// keeps that order.
bool GraphSampler::picks(Graph& graph, std::int64_t stream) {
  const bool may_change = stream != kNone && stream == graph.last_stream;
  const bool is_due = tracing_ && graph.until_pick-- <= 0;
  const char* refusal = gpu_launches_ ? kGpuLaunches : graph.why_no_copy;
  if (is_due && refusal != nullptr) warn_once(refusal);
  if (refusal == nullptr && !graph.was_picked && graph.until_pick < -kOneIn) warn_once(kNoChance);
  if (!may_change) return graph.last_was_copy && graph.copy != nullptr;
  if (!is_due || refusal != nullptr || whole_calls_ > 0) return false;
  graph.until_pick = kOneIn - 1;
  if (!std::exchange(graph.was_picked, true) && unused_copies_ > 0) --unused_copies_;
  return true;
}

void GraphSampler::warn_once(const char* reason) {
  if (!said_.insert(reason).second) return;
  sink_.write(journal::Warning{{std::string("Some graphs are traced only whole, because ") + reason +
                                ". Their kernels are missing from the tables; --graphs node has them."}});
}

void GraphSampler::begin(Need need, Lock& lock) {
  const std::int64_t& others = need == kWhole ? calls_by_node_ : whole_calls_;
  call_ended_.wait_until(lock, std::chrono::system_clock::now() + kPatience, [&] { return others == 0; });
  if (need == kWhole) ++whole_calls_;
  if (need == kByNode && calls_by_node_++ == 0) trace_whole_(false);
}

void GraphSampler::end(Need need) {
  if (need == kWhole) --whole_calls_;
  if (need == kByNode && --calls_by_node_ == 0) trace_whole_(true);
  call_ended_.notify_all();
}

void GraphSampler::add_graph(std::string_view function, const CUpti_CallbackData& call, Lock& lock) {
  const auto& arguments = arguments_of<cuGraphInstantiateWithFlags_params>(call);
  const std::uint64_t flags = flags_of(function, call) & ~std::uint64_t{CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD};
  gpu_launches_ = gpu_launches_ || (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0;
  Graph graph{.number = ++last_number_};
  graph.why_no_copy = gpu_launches_ ? kGpuLaunches : unused_copies_ >= kMostUnusedCopies ? kShortLived : nullptr;
  if (graph.why_no_copy == nullptr) {
    const std::size_t room = kMostNodes - std::min(nodes_, kMostNodes);
    lock.unlock();
    const std::size_t nodes = instances_.count_nodes(call.context, arguments.hGraph);
    if (nodes <= room) graph.copy = instances_.instantiate(call.context, arguments.hGraph, flags);
    lock.lock();
    if (graph.copy == nullptr) graph.why_no_copy = nodes <= room ? kRefused : kTooMany;
    if (graph.copy != nullptr) nodes_ += graph.nodes = nodes;
  }
  // One that had this address has ended with its context, and so has its copy.
  nodes_ -= std::exchange(graphs_[*arguments.phGraphExec], graph).nodes;
}

void GraphSampler::drop_copy(bool with_graph, const CUpti_CallbackData& call, Lock& lock) {
  const auto known = graphs_.find(arguments_of<cuGraphExecDestroy_params>(call).hGraphExec);
  if (known == graphs_.end()) return;
  Graph& graph = known->second;
  CUgraphExec copy = std::exchange(graph.copy, nullptr);
  if (copy != nullptr) graph.why_no_copy = kChanged;
  if (copy != nullptr && !graph.was_picked) ++unused_copies_;
  nodes_ -= std::exchange(graph.nodes, 0);
  if (with_graph) graphs_.erase(known);
  if (copy == nullptr) return;
  lock.unlock();
  instances_.destroy(call.context, copy);
  lock.lock();
}

}  // namespace gpuwork::capture
