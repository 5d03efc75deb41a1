#include "profiler/capture/call_stacks.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

namespace gpuwork::capture {
namespace {

/// A node's records may arrive after it was destroyed.
constexpr std::size_t kDestroyedNodesKept = 200'000;

/// From Linux 6.12 on, a thread that asks for short slices of time gets a busy core as soon as it wakes.
void ask_for_short_slices() {
  struct {
    std::uint32_t size = 0, policy = 0;
    std::uint64_t flags = 0;
    std::int32_t nice = 0;
    std::uint32_t priority = 0;
    std::uint64_t runtime_ns = 0, deadline_ns = 0, period_ns = 0;
  } attributes;
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 || attributes.policy != SCHED_OTHER) return;
  attributes.runtime_ns = 100'000;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

stacks::StackId stack_in(const auto& stacks, auto key) {
  const auto found = stacks.find(key);
  return found == stacks.end() ? 0 : found->second;
}

}  // namespace

CallStacks::CallStacks(const Cupti& cupti, journal::Sink& sink) : cupti_(cupti), sink_(sink) {
  if (!threads_.can_sample()) return;
  sampler_.emplace([this, is_new = true](bool /*waited_for*/) mutable {
    if (std::exchange(is_new, false)) ask_for_short_slices();
    return take_samples();
  });
}

std::chrono::nanoseconds CallStacks::take_samples() {
  if (!on_) {
    threads_.end_samples();
    return std::chrono::hours(1);
  }
  threads_.sample();
  return std::chrono::nanoseconds(stacks::HostSampler::kPeriodNs);
}

void CallStacks::switch_calls(bool on) {
  if (on_.exchange(on) != on && sampler_) sampler_->run_now(std::chrono::milliseconds(on ? 0 : 100));
}

void CallStacks::on_call(const CUpti_CallbackData& call) {
  if (!on_.load(std::memory_order_relaxed)) return;
  if (call.callbackSite != CUPTI_API_ENTER) return threads_.leave_call();
  if (const stacks::StackId stack = threads_.enter_call(call.functionName)) {
    const std::scoped_lock lock(notes_mutex_);
    notes_.emplace_back(call.correlationId, stack);
  }
}

void CallStacks::write_notes() {
  std::unique_lock lock(notes_mutex_);
  const auto notes = notes_;
  notes_.clear();
  lock.unlock();
  for (const auto& [correlation, stack] : notes) sink_.write(journal::CallStack{{correlation}, stack});
}

std::uint64_t CallStacks::id_of(CUgraphNode node) const {
  std::uint64_t id = 0;
  cupti_.GetGraphNodeId(node, &id);
  return id;
}

// Only the frames inside those that made the graph are a node's own. So a graph that a compiler captures belongs to
// whichever line replays it, and not to the one that happened to call first.
void CallStacks::on_graph(CUpti_CallbackId id, const CUpti_GraphData& event) {
  const bool created = id == CUPTI_CBID_RESOURCE_GRAPH_CREATED || id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED;
  const stacks::StackId stack = created ? threads_.of_this_thread() : 0;
  const bool of_node = id != CUPTI_CBID_RESOURCE_GRAPH_CREATED && id != CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING;
  const std::uint64_t node = of_node ? id_of(event.node) : 0;
  const std::uint64_t original = id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED ? id_of(event.originalNode) : 0;
  const std::scoped_lock lock(graphs_mutex_);
  switch (id) {
    case CUPTI_CBID_RESOURCE_GRAPH_CREATED:
      graphs_[event.graph] = stack;
      break;
    case CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING:
      graphs_.erase(event.graph);
      break;
    case CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED:
      nodes_[node] = graphs_.contains(event.graph) ? threads_.table().inside(graphs_[event.graph], stack) : 0;
      break;
    case CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED:
      nodes_[node] = stack_in(nodes_, original);
      break;
    default:
      destroyed_nodes_.push_back(node);
      if (destroyed_nodes_.size() <= kDestroyedNodesKept) break;
      nodes_.erase(destroyed_nodes_.front());
      destroyed_nodes_.pop_front();
  }
}

stacks::StackId CallStacks::of_node(std::uint64_t node) {
  const std::scoped_lock lock(graphs_mutex_);
  return stack_in(nodes_, node);
}

}  // namespace gpuwork::capture
