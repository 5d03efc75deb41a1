// How a Tracer turns each kind of record on and off.
#include <array>
#include <utility>

#include "profiler/capture/tracer.hpp"
#include "profiler/capture/waits.hpp"
#include "reports/journal/loss.hpp"

namespace gpuwork::capture {
namespace {

CUpti_ActivityKind kernel_kind(KernelTracing kernels) {
  return kernels == KernelTracing::serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
}

}  // namespace

// The sampler cannot be paused while a program launches. So its kernels are traced from the start and between windows
// too, and the journal's reader drops those.
void Tracer::hold_kernel_tracing(bool held) {
  if (std::exchange(kernel_tracing_held_, held) != held) switch_kind(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, held);
}

void Tracer::switch_kernels(KernelTracing kind, bool on) {
  if (kernel_tracing_held_) return;
  const auto work = [&] { switch_kind(kernel_kind(kind), on); };
  if (on && kind == KernelTracing::concurrent && pc_sampler_) return pc_sampler_->pause_for(work);
  work();
}

void Tracer::switch_work(KernelTracing kind, bool on) {
  switch_kernels(kind, on);
  for (const CUpti_ActivityKind other : {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                         CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_OVERHEAD}) {
    switch_kind(other, on);
  }
  if (settings_.graphs == "graph" && !holds_whole_graphs()) switch_kind(CUPTI_ACTIVITY_KIND_GRAPH_TRACE, on);
  if (graph_sampler_) graph_sampler_->set_tracing(on);
}

void Tracer::open_work(KernelTracing kind) {
  work_hooks_can_go_ = keeps_hooks_ && !had_context_;
  if (work_hooks_can_go_ && settings_.api == "none") {  // The gate needs callbacks, and nothing else turns them on.
    for (const CUpti_CallbackId id : called_back_) {
      if (passes_gate(id)) cupti_.EnableCallback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
  }
  switch_work(kind, true);
  if (!std::exchange(has_cut_a_launch_, false)) return;
  sink_.write(journal::Loss{{loss::kCuptiErrors}});
  sink_.write(
      journal::Warning{{"A thread was blocked in a launch or copy when the first window closed, so CUPTI may have "
                        "missed its kernels in later windows."}});
}

// A window that was open when CUDA started takes CUPTI's hooks out of launches when it closes. A thread that is inside
// a launch or copy at that moment gets no record of its later kernels (seen in CUPTI 13.0).
void Tracer::close_work(KernelTracing kind) {
  constexpr std::chrono::seconds kPatience{1};
  if (!work_hooks_can_go_) return switch_work(kind, false);
  has_cut_a_launch_ = !launch_gate_.while_empty(kPatience, [&] { switch_work(kind, false); });
  work_hooks_can_go_ = false;
}

void Tracer::serve_benchmarks() {
  keeps_hooks_ = work_hooks_can_go_ = false;
  set_tracing(std::nullopt);
  follow_allocations(false);
  const std::scoped_lock lock(switch_mutex_);
  hold_kernel_tracing(false);
  wants_stacks_ = calls_enabled_singly_ = false;
  called_back_ = decoder_.driver_api().select(is_wait_or_event_call);
}

void Tracer::set_tracing(std::optional<KernelTracing> kernels, bool inside_cuda_init) {
  const std::scoped_lock lock(switch_mutex_);
  if (out_of_service_ || kernels == tracing_) return;
  if (inside_cuda_init && kernels) calls_enabled_singly_ = settings_.api != "all";
  // Calls are on first and off last, so that work at a window's edge has its launch.
  if (!tracing_) switch_calls(true);
  if (tracing_) close_work(*tracing_);
  if (kernels) open_work(*kernels);
  if (!kernels) switch_calls(false);
  if (!kernels) coefficients_.stop(subscriber_);
  tracing_ = kernels;
  switch_migrations();
}

void Tracer::listen(bool on) {
  const std::scoped_lock lock(switch_mutex_);
  if (listens_.exchange(on) || !on || out_of_service_ || !between_windows_) return;
  switch_callbacks([](CUpti_CallbackId) { return true; });
}

void Tracer::follow_allocations(bool on) {
  if (!out_of_service_) switch_kind(CUPTI_ACTIVITY_KIND_MEMORY2, on);
}

void Tracer::sample_coefficients() {
  const std::scoped_lock lock(switch_mutex_);
  if (!out_of_service_ && tracing_ && settings_.api != "none") coefficients_.start(subscriber_);
}

void Tracer::switch_kind(CUpti_ActivityKind kind, bool on) {
  const CUptiResult result = on ? cupti_.ActivityEnable(kind) : cupti_.ActivityDisable(kind);
  try {
    if (on) check(cupti_, result, "cuptiActivityEnable");
  } catch (const CuptiError& error) {
    sink_.write(journal::Loss{{loss::kCaptureFailed}});
    sink_.write(journal::Warning{{std::string("Capture could not start: ") + error.what() + "."}});
  }
}

// A benchmark's clock is set by polling, which tracing would slow.
Tracer::Functions Tracer::functions(bool recorded) const {
  const auto accepts = [&](std::string_view name) {
    return !name.empty() && recorded == (is_launch_call(name) || (is_query_call(name) && !settings_.benchmarks_lead));
  };
  return {decoder_.runtime_api().select(accepts), decoder_.driver_api().select(accepts)};
}

// CUPTI unhooks a function that has neither records nor a callback. It never sees the end of a call that is under way
// then, and gives that call's id to all the thread's later ones (seen in CUPTI 13.0). So between windows, callbacks
// that do nothing hold the hooks, until `release_hook`.
void Tracer::switch_calls(bool on) {
  if (settings_.api == "none") return;
  if (keeps_hooks_) {
    between_windows_ = true;
    switch_callbacks([](CUpti_CallbackId) { return true; });
  }
  switch_call_records(on);
  if (on || !keeps_hooks_) {
    switch_callbacks([&](CUpti_CallbackId id) { return on && std::ranges::binary_search(called_back_, id); });
    between_windows_ = false;
  }
  if (stacks_) stacks_->switch_calls(on && wants_stacks_);
}

// Enabling single functions is cheapest, because CUPTI then intercepts no others. But unless that is first done inside
// cuInit, it succeeds and records nothing. All must then be enabled and the unwanted ones disabled, which slows every
// call of the runtime for as long as the process lives (seen in CUPTI 13.0).
void Tracer::switch_call_records(bool on) {
  // The runtime's functions would need hooks of their own, which would cost a launch twice between windows.
  const bool only_driver = calls_enabled_singly_ && keeps_hooks_;
  const auto switch_functions = [&](const Functions& which, bool enable) {
    if (!only_driver) {
      for (const auto id : which.runtime) cupti_.ActivityEnableRuntimeApi(id, enable ? 1 : 0);
    }
    for (const auto id : which.driver) cupti_.ActivityEnableDriverApi(id, enable ? 1 : 0);
  };
  if (calls_enabled_singly_) return switch_functions(recorded_, on);
  if (!on && keeps_hooks_ && !has_pinned_hooks_) pin_hooks();
  switch_kind(CUPTI_ACTIVITY_KIND_RUNTIME, on);
  switch_kind(CUPTI_ACTIVITY_KIND_DRIVER, on);
  if (on && settings_.api != "all") switch_functions(unrecorded_, false);
}

// CUPTI counts the reasons for each hook. Disabling a function takes one away, and so does disabling its kind, even
// afterwards. So each function gets two to spare. Windows inside cuInit use them up; later ones do not.
void Tracer::pin_hooks() {
  const auto pin = [](const ApiNames& api, auto switch_function) {
    for (const auto id : api.select([](std::string_view name) { return !name.empty(); })) {
      for (const std::uint8_t on : {1, 1, 1, 0}) switch_function(id, on);
    }
  };
  has_pinned_hooks_ = had_context_;
  pin(decoder_.runtime_api(), cupti_.ActivityEnableRuntimeApi);
  pin(decoder_.driver_api(), cupti_.ActivityEnableDriverApi);
}

// The runtime's calls reach the driver too, with the same correlation id.
void Tracer::switch_callbacks(const std::function<bool(CUpti_CallbackId)>& is_on) {
  for (const CUpti_CallbackId id : keeps_hooks_ ? recorded_.driver : called_back_) {
    if (!always_calls_back(id)) cupti_.EnableCallback(is_on(id) ? 1 : 0, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
}

bool Tracer::always_calls_back(CUpti_CallbackId id) const {
  return (id == CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged && settings_.unified_memory != "off") ||
         (graph_sampler_ && GraphSampler::follows(decoder_.driver_api().name(id)));
}

// At the end of a lone call, which CUPTI has seen by then. Queries do not call back in windows, so some may be under
// way that nobody has counted.
void Tracer::release_hook(CUpti_CallbackId id) {
  const std::unique_lock lock(switch_mutex_, std::try_to_lock);
  if (!lock || !between_windows_ || listens_) return;
  lone_calls_.start_again(id);
  if (always_calls_back(id) || !launch_calls_[id]) return;
  cupti_.EnableCallback(0, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
  if (lone_calls_.is_under_way(id)) cupti_.EnableCallback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
}

void Tracer::switch_migrations() {
  const bool on = migrations_usable_ && tracing_;
  if (on != migrations_on_) switch_kind(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, migrations_on_ = on);
}

// The counters can be set up only after cuInit, and most programs never need them.
void Tracer::want_migrations() {
  const std::scoped_lock lock(switch_mutex_);
  if (settings_.unified_memory == "off" || std::exchange(migrations_wanted_, true)) return;
  const auto counter = [](CUpti_ActivityUnifiedMemoryCounterKind kind) {
    return CUpti_ActivityUnifiedMemoryCounterConfig{CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
                                                    kind, 0, 1};
  };
  std::array counters{counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD),
                      counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH),
                      counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD)};
  try {
    check(cupti_, cupti_.ActivityConfigureUnifiedMemoryCounter(counters.data(), counters.size()),
          "cuptiActivityConfigureUnifiedMemoryCounter");
    migrations_usable_ = true;
    switch_migrations();
  } catch (const CuptiError& error) {
    sink_.write(journal::Loss{{loss::kCuptiErrors}});
    sink_.write(journal::Warning{{std::string("Unified-memory migrations are missing: ") + error.what() +
                                  ". --unified-memory off leaves them out on purpose."}});
  }
}

}  // namespace gpuwork::capture
