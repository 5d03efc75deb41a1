// `--graphs graph` and `--graphs sample`: has CUPTI trace graphs whole, but for the replays that it picks.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <mutex>

#include "profiler/capture/api_names.hpp"
#include "reports/journal/records.hpp"

namespace gpuwork::capture {

/// CUPTI decides at each launch, by whether graphs are traced whole at that moment. It crashes if a graph is traced
/// whole that was instantiated while they were not. So they always are while one is, also between windows, and a graph
/// that is older than the tracer is traced by node.
class GraphSampler {
 public:
  /// Of each graph's replays the second is picked, and then one in this many. It is prime, so that it does not keep to
  /// one place in a loop.
  static constexpr std::int64_t kOneIn = 61;

  /// The driver's functions that must call back for as long as the process lives.
  static bool follows(std::string_view function);

  GraphSampler(const ApiNames& driver_api, journal::Sink& sink, bool picks, std::function<void(bool)> trace_whole)
      : driver_api_(driver_api), sink_(sink), picks_(picks), trace_whole_(std::move(trace_whole)) {}

  void set_tracing(bool on);
  /// Takes the entry into any function of the driver, and the exit.
  void on_call(CUpti_CallbackId id, const CUpti_CallbackData& call);

 private:
  struct Replays {
    std::int64_t graph = 0, count = 0;
  };
  /// What a call needs until its exit.
  enum Need : std::uint8_t { kNothing, kWhole, kByNode };

  Need enter(std::string_view function, const CUpti_CallbackData& call);
  void update();

  const ApiNames& driver_api_;
  journal::Sink& sink_;
  const bool picks_;
  const std::function<void(bool)> trace_whole_;

  std::mutex mutex_;  // Held around calls into CUPTI, so of its callbacks only those of the API may take it.
  std::map<CUgraphExec, Replays> graphs_;
  std::int64_t last_graph_ = 0;
  std::array<int, 3> calls_{};  // That are under way, by their need.
  bool tracing_ = false, whole_ = false;
};

}  // namespace gpuwork::capture
