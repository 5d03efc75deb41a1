// `--graphs sample`: has CUPTI trace a few replays of each graph by node, and the rest whole.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "profiler/capture/api_names.hpp"
#include "reports/journal/records.hpp"

namespace gpuwork::capture {

/// CUPTI decides at each launch, by whether graphs are traced whole at that moment. It crashes if a graph is traced
/// whole that was instantiated while they were not, so they always are while one is.
class GraphSampler {
 public:
  /// Of each graph's replays the second is traced by node, and then one in this many. It is prime, so that it does not
  /// keep to one place in a loop.
  static constexpr std::int64_t kOneIn = 61;

  /// The driver's functions that must call back for as long as the process lives.
  static bool follows(std::string_view function);

  GraphSampler(const ApiNames& driver_api, journal::Sink& sink, std::function<void(bool)> trace_whole)
      : driver_api_(driver_api), sink_(sink), trace_whole_(std::move(trace_whole)) {}

  void set_tracing(bool on);
  /// Takes the entry into any function of the driver, and the exit.
  void on_call(CUpti_CallbackId id, const CUpti_CallbackData& call);

 private:
  struct Replays {
    std::int64_t graph = 0, count = 0;
  };

  bool begin_launch(CUgraphExec handle, std::uint32_t correlation);
  void update();

  const ApiNames& driver_api_;
  journal::Sink& sink_;
  const std::function<void(bool)> trace_whole_;

  std::mutex mutex_;  // Held around calls into CUPTI, so of its callbacks only those of the API may take it.
  std::map<CUgraphExec, Replays> graphs_;
  std::int64_t last_graph_ = 0;
  int instantiating_ = 0, launching_by_node_ = 0;
  bool tracing_ = false, whole_ = false;
};

}  // namespace gpuwork::capture
