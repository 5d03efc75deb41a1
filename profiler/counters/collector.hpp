// Follows a process's launches through CUPTI's callbacks, counts the selected ones, and writes them to the journal.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>

#include "profiler/counters/counting_window.hpp"
#include "profiler/counters/instruction_counter.hpp"
#include "profiler/counters/selection.hpp"
#include "profiler/counters/session.hpp"
#include "reports/journal/writer.hpp"

namespace gpuwork::counters {

/// Whatever goes wrong goes to the journal, and the program runs on uncounted. It must never be destroyed once it has
/// started.
class Collector {
 public:
  Collector(journal::CounterSettings settings, CountingWindow window);

  void start();
  /// Leaves CUPTI to others.
  void stop();
  void enter_row(const char* row);

 private:
  struct DeviceMetrics {
    MetricSet all, memory;
  };

  static void CUPTIAPI on_call(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& event);
  void on_graph_launch();
  void on_profiler_api(bool started);
  std::optional<SelectedLaunch> admit(const Launch& launch);
  void set_clock_running(bool running);
  void before_launch(CUpti_CallbackId id, const CUpti_CallbackData& call);
  void after_launch(const CUpti_CallbackData& call);
  const DeviceMetrics& metrics_for(CUcontext context);
  void begin_counting(CUcontext context);
  void write_launch(CUcontext context);
  void note(const std::string& problem);

  journal::CounterSettings settings_;
  Cupti cupti_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  std::atomic<bool> given_up_ = false;
  std::atomic<int> open_captures_ = 0;

  /// Held from a launch's entry to its exit: alone by a counted one, so that no other kernel falls into its range.
  std::shared_mutex launching_;
  std::map<std::uint32_t, DeviceMetrics> metrics_;  ///< By device.
  std::optional<Session> session_;
  std::optional<InstructionCounter> instructions_;  ///< In place of the sessions.
  bool counting_ = false;
  SelectedLaunch counted_;

  /// Taken after `launching_`, never before.
  std::mutex bookkeeping_;
  std::optional<Selection> selection_;
  CountingWindow window_;
  journal::Writer journal_;
  std::set<std::string> noted_;
};

}  // namespace gpuwork::counters
