// Drives CUPTI: what is enabled, its callbacks, flushing and shutdown.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>

#include "profiler/capture/activity.hpp"
#include "profiler/capture/buffers.hpp"
#include "profiler/capture/call_stacks.hpp"
#include "profiler/capture/coefficients.hpp"
#include "profiler/capture/control.hpp"
#include "profiler/capture/graph_sampler.hpp"
#include "profiler/capture/launch_gate.hpp"
#include "profiler/capture/lone_calls.hpp"
#include "profiler/capture/pc_sampler.hpp"
#include "reports/journal/settings.hpp"

namespace gpuwork::capture {

/// What a tracer tells its owner, on the program's threads.
struct TracerEvents {
  std::function<void(bool started)> profiler_api = [](bool) {};
  std::function<void()> thread_seen = [] {};
  std::function<void()> host_has_waited = [] {};
  std::function<void(const journal::Wait&)> wait_has_ended;  ///< May be empty.
  /// In windows and while it listens, with how long the GPU held up a thread that launches. It may be empty.
  std::function<void(Ns waited_ns)> call_has_ended;
};

/// CUPTI's buffer callbacks carry no pointer, so a process has one Tracer at a time.
///
/// Locks: CUPTI calls back while it holds its own, so the buffer, resource and state callbacks take only the sink's.
/// `switch_mutex_` is held around calls into CUPTI, and only API callbacks, which hold none of CUPTI's, may take it.
class Tracer {
 public:
  /// Subscribes, and traces nothing yet. Throws CuptiError, also if another tool has subscribed.
  Tracer(const Cupti& cupti, journal::CaptureSettings settings, journal::Sink& sink, TracerEvents events = {});
  ~Tracer();
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// Turns everything off and unsubscribes, so that another tool can have CUPTI.
  void let_go();
  /// Subscribes again. Throws as the constructor does.
  void take_cupti();
  /// Throws CuptiError unless CUPTI's times are those of the wall clock.
  void check_clock() const;
  /// Takes note of the CUcontext handles that were made before it subscribed.
  void adopt(std::span<void* const> contexts);
  /// After `stop`.
  void end_host_samples();

  /// Turns tracing on with that kind of kernel record, or off. What cannot be enabled is written as loss.
  /// `inside_cuda_init` allows a cheaper way to record calls, which later windows keep.
  void set_tracing(std::optional<KernelTracing> kernels, bool inside_cuda_init = false);
  /// Has calls reported between windows too, though none is recorded.
  void listen(bool on);
  /// Allocations are followed outside windows too, or the peak would be wrong.
  void follow_allocations(bool on);
  /// For a program that turns out to be a benchmark: turns tracing off, and leaves out stacks and allocations.
  void serve_benchmarks();
  /// Notes the coefficients of the next few hundred launches, if tracing is on.
  void sample_coefficients();

  /// Delivers the buffers whose records are all finished.
  void flush();
  /// Delivers all buffers. Unfinished records are lost, so the GPU should be idle.
  void flush_all();
  /// How long CUPTI has held back its oldest buffer.
  [[nodiscard]] Ns held_ns() { return out_of_service_ ? 0 : buffers_.held_for().count(); }
  /// Writes where each launching thread is.
  void write_thread_places();
  /// For the timer: flushes, and in a quiet spell makes sure that the records still come here.
  void tick();
  /// Gives running work up to `patience_ns` to end, and delivers what has.
  void await_work(Ns patience_ns);
  /// The same, and then delivers everything. Nothing is traced afterwards.
  void stop(Ns patience_ns);

 private:
  struct Functions {
    std::vector<CUpti_CallbackId> runtime, driver;
  };

  static void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records);
  static void CUPTIAPI take_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t size, std::size_t used);
  static void CUPTIAPI on_callback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);

  void subscribe();
  void follow(CUpti_CallbackDomain domain, CUpti_CallbackId id);
  void follow_all_launch_calls();
  void start_stacks();
  void start_graph_sampler();
  /// Whole graphs are then traced from the start, and between windows too.
  [[nodiscard]] bool holds_whole_graphs() const {
    return settings_.graphs == "sample" || (settings_.graphs == "graph" && settings_.windowed());
  }
  void switch_kind(CUpti_ActivityKind kind, bool on);
  void hold_kernel_tracing(bool held);
  void switch_work(KernelTracing kind, bool on);
  void open_work(KernelTracing kind);
  void close_work(KernelTracing kind);
  [[nodiscard]] bool passes_gate(CUpti_CallbackId id) const { return launch_calls_[id] && !waits_and_events_[id]; }
  void switch_kernels(KernelTracing kind, bool on);
  [[nodiscard]] Functions functions(bool recorded) const;
  void switch_calls(bool on);
  void switch_call_records(bool on);
  void pin_hooks();
  void switch_callbacks(const std::function<bool(CUpti_CallbackId)>& is_on);
  [[nodiscard]] bool always_calls_back(CUpti_CallbackId id) const;
  void release_hook(CUpti_CallbackId id);
  void switch_migrations();
  void want_migrations();
  void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call);
  void serve_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call);
  void time_call(CUpti_CallbackId id, bool entering, bool in_window);
  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource);
  void on_state(CUpti_CallbackId id, const CUpti_StateData& state);
  void deliver(std::uint32_t flags);
  void check_for_takeover(std::uint32_t flush_flags);

  static inline std::atomic<Tracer*> active{nullptr};

  const Cupti cupti_;
  const journal::CaptureSettings settings_;
  journal::Sink& sink_;
  const TracerEvents events_;
  ActivityDecoder decoder_;
  std::vector<CUpti_CallbackId> called_back_;  // The functions of the driver that call back while tracing is on.
  const Functions recorded_ = functions(true), unrecorded_ = functions(false);  // Unless all are recorded.
  const ApiNames::Set host_waits_, waits_and_events_, launch_calls_;
  CoefficientSampler coefficients_;
  std::optional<CallStacks> stacks_;
  std::optional<PcSampler> pc_sampler_;
  std::optional<GraphSampler> graph_sampler_;
  LoneCalls lone_calls_;
  LaunchGate launch_gate_;
  Buffers buffers_;
  CUpti_SubscriberHandle subscriber_ = nullptr;

  std::atomic<bool> had_context_{false};
  std::atomic<bool> out_of_service_{false};  // Stopped, shut down by CUPTI or taken over: CUPTI is left alone.
  std::atomic<bool> keeps_hooks_{settings_.windowed() && !settings_.benchmarks_lead}, between_windows_{false};
  std::atomic<bool> listens_{false}, work_hooks_can_go_{false};
  std::int64_t requests_at_last_tick_ = 0;
  int quiet_ticks_ = 0;

  std::mutex switch_mutex_;
  std::optional<KernelTracing> tracing_;
  bool calls_enabled_singly_ = false, wants_stacks_ = false, kernel_tracing_held_ = false, has_pinned_hooks_ = false;
  bool has_cut_a_launch_ = false;
  bool migrations_wanted_ = false, migrations_usable_ = false, migrations_on_ = false;
};

}  // namespace gpuwork::capture
