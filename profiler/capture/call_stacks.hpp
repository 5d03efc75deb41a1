// Notes the stack of each call and of each graph's node, and runs the thread that samples between calls.
#pragma once

#include <deque>

#include "profiler/capture/api_names.hpp"
#include "profiler/capture/background.hpp"
#include "profiler/stacks/thread_stacks.hpp"

namespace gpuwork::capture {

class CallStacks {
 public:
  static constexpr auto kGraphEvents =
      std::to_array<CUpti_CallbackId>({CUPTI_CBID_RESOURCE_GRAPH_CREATED, CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING,
                                       CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
                                       CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING});

  /// Throws stacks::UnknownInterpreter.
  CallStacks(const Cupti& cupti, journal::Sink& sink);

  /// Graphs are followed even while it is off, since they may be replayed later.
  void switch_calls(bool on);
  /// Ends the thread that samples. Calls must be off, and stay so.
  void end_samples() { sampler_.reset(); }
  /// Takes the entry into a function of the driver, and the exit.
  void on_call(const CUpti_CallbackData& call);
  void on_graph(CUpti_CallbackId id, const CUpti_GraphData& event);

  /// The frames that made a node, or none.
  stacks::StackId of_node(std::uint64_t node);
  /// A launch only notes its stack in memory, since the journal may be busy. This writes those notes.
  void write_notes();
  void write_thread_places() { threads_.write_places(); }

 private:
  [[nodiscard]] std::uint64_t id_of(CUgraphNode node) const;
  std::chrono::nanoseconds take_samples();

  const Cupti& cupti_;
  journal::Sink& sink_;
  stacks::ThreadStacks threads_{sink_};
  std::atomic<bool> on_{false};

  std::mutex notes_mutex_;
  std::vector<std::pair<std::uint32_t, stacks::StackId>> notes_;  // With their correlation ids.

  std::mutex graphs_mutex_;
  std::unordered_map<CUgraph, stacks::StackId> graphs_;
  std::unordered_map<std::uint64_t, stacks::StackId> nodes_;
  std::deque<std::uint64_t> destroyed_nodes_;

  std::optional<Background> sampler_;  // Last, so that it stops first.
};

}  // namespace gpuwork::capture
