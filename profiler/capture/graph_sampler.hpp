// `--graphs sample`: has CUPTI trace graphs whole, but for the replays that it picks.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

#include "profiler/capture/api_names.hpp"
#include "profiler/capture/graph_instances.hpp"
#include "reports/journal/records.hpp"

namespace gpuwork::capture {

/// CUPTI decides at each launch, by whether graphs are traced whole at that moment. But an instance that it has once
/// traced by node stays slow, and its later replays overwrite that one's times. So each graph gets a *copy*, a second
/// instance, and a picked launch gets the copy as its argument.
class GraphSampler {
 public:
  /// Of each graph's replays the second is picked, and then one in this many. It is prime, so that it does not keep to
  /// one place in a loop.
  static constexpr std::int64_t kOneIn = 61;
  /// Of all copies together, because they take the GPU's memory.
  static constexpr std::size_t kMostNodes = 20'000;

  /// The driver's functions that must call back for as long as the process lives.
  static bool follows(std::string_view function);

  /// Graphs must be traced whole from the start. `trace_whole` switches that.
  GraphSampler(const Cupti& cupti, const ApiNames& driver_api, journal::Sink& sink, GraphInstances instances,
               std::function<void(bool)> trace_whole);

  /// Between windows it picks nothing.
  void set_tracing(bool on);
  /// Takes the entry into any function of the driver, and the exit.
  void on_call(CUpti_CallbackId id, const CUpti_CallbackData& call);

 private:
  struct Graph {
    std::int64_t number = 0;
    CUgraphExec copy = nullptr;
    std::size_t nodes = 0;
    const char* why_no_copy = nullptr;
    std::int64_t until_pick = 1;  // The first replay uploads the graph, and is unlike the others.
    std::int64_t last_stream = kNone;
    bool last_was_copy = false, was_picked = false;
  };
  /// How a call that is under way needs graphs to be traced.
  enum Need : std::uint8_t { kNothing, kWhole, kByNode };
  using Lock = std::unique_lock<std::mutex>;

  Need choose_instance(CUpti_CallbackId id, const CUpti_CallbackData& call);
  bool picks(Graph& graph, std::int64_t stream);
  void warn_once(const char* reason);
  void begin(Need need, Lock& lock);
  void end(Need need);
  void add_graph(std::string_view function, const CUpti_CallbackData& call, Lock& lock);
  void drop_copy(bool with_graph, const CUpti_CallbackData& call, Lock& lock);

  const Cupti& cupti_;
  const ApiNames& driver_api_;
  const ApiNames::Set followed_ = driver_api_.set_of(follows);
  journal::Sink& sink_;
  const GraphInstances instances_;
  const std::function<void(bool)> trace_whole_;

  std::mutex mutex_;  // Held around calls into CUPTI, so of its callbacks only those of the API may take it.
  std::condition_variable call_ended_;
  std::map<CUgraphExec, Graph> graphs_;
  std::set<const char*> said_;
  std::int64_t last_number_ = 0, whole_calls_ = 0, calls_by_node_ = 0, unused_copies_ = 0;
  std::size_t nodes_ = 0;
  bool tracing_ = false, gpu_launches_ = false;
};

}  // namespace gpuwork::capture
