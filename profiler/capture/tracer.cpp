#include "profiler/capture/tracer.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <thread>
#include <utility>

#include "profiler/capture/named_calls.hpp"
#include "profiler/capture/waits.hpp"
#include "reports/journal/loss.hpp"

namespace gpuwork::capture {
namespace {

constexpr int kQuietTicksPerCheck = 10;

CUpti_ActivityKind kernel_kind(KernelTracing kernels) {
  return kernels == KernelTracing::serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
}

CUptiResult declare_buffers_zeroed(const Cupti& cupti, bool zeroed) {
  std::uint8_t value = zeroed ? 1 : 0;
  std::size_t size = sizeof value;
  return cupti.ActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &value);
}

}  // namespace

Tracer::Tracer(const Cupti& cupti, journal::CaptureSettings settings, journal::Sink& sink, TracerEvents events)
    : cupti_(cupti),
      settings_(std::move(settings)),
      sink_(sink),
      events_(std::move(events)),
      decoder_(cupti_, sink, settings_),
      called_back_(decoder_.driver_api().select(is_wait_or_event_call)),
      host_waits_(decoder_.driver_api().set_of([](std::string_view name) { return name.ends_with("Synchronize"); })),
      waits_and_events_(decoder_.driver_api().set_of(is_wait_or_event_call)),
      coefficients_(cupti_, decoder_.driver_api(), sink) {
  take_cupti();
}

void Tracer::take_cupti() {
  // First, because registering buffer callbacks would take the records from a tool that is already here.
  subscribe();
  out_of_service_ = false;
  check(cupti_, cupti_.SetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "cuptiSetThreadIdType");
  check(cupti_, declare_buffers_zeroed(cupti_, true), "cuptiActivitySetAttribute");
  if (settings_.graphs != "node") cupti_.ActivityEnableDeviceGraph(1);
  check(cupti_, cupti_.ActivityRegisterCallbacks(lend_buffer, take_buffer), "cuptiActivityRegisterCallbacks");
  check(cupti_, cupti_.EnableDomain(1, subscriber_, CUPTI_CB_DOMAIN_STATE), "cuptiEnableDomain");
  follow(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
  follow(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
  if (settings_.source && !pc_sampler_) pc_sampler_.emplace(cupti_, sink_);
  if (!settings_.benchmarks_lead || pc_sampler_) follow(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
  if (settings_.unified_memory == "auto") follow(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged);
  if (settings_.unified_memory == "on") {
    follow(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRetain);
    follow(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged);
  }
  if (settings_.profiler_api) {
    follow(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
    follow(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
  }
  if (settings_.graphs == "sample") start_graph_sampler();
  if (settings_.stacks && !settings_.benchmarks_lead && settings_.api != "none" && !stacks_) start_stacks();
  active = this;
  switch_kind(CUPTI_ACTIVITY_KIND_DEVICE, true);
  switch_kind(CUPTI_ACTIVITY_KIND_CONTEXT, true);
  hold_kernel_tracing(pc_sampler_ && !settings_.benchmarks_lead);
  // CUPTI crashes if this is switched under a graph that exists. The journal's reader drops those between windows.
  if (holds_whole_graphs()) switch_kind(CUPTI_ACTIVITY_KIND_GRAPH_TRACE, true);
}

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

Tracer::~Tracer() { active = nullptr; }

void Tracer::let_go() {
  set_tracing(std::nullopt);
  calls_enabled_singly_ = false;
  hold_kernel_tracing(false);
  if (holds_whole_graphs()) switch_kind(CUPTI_ACTIVITY_KIND_GRAPH_TRACE, false);
  for (const auto kind : {CUPTI_ACTIVITY_KIND_MEMORY2, CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT})
    switch_kind(kind, false);
  cupti_.ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);  // No buffer of ours may reach the next client.
  out_of_service_ = true;
  declare_buffers_zeroed(cupti_, false);
  cupti_.SetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_DEFAULT);
  unsubscribe(cupti_, std::exchange(subscriber_, nullptr));
  active = nullptr;
}

void Tracer::check_clock() const {
  constexpr std::int64_t kMostOffsetNs = 60'000'000'000;
  const auto read = reinterpret_cast<decltype(&cuptiGetTimestamp)>(dlsym(cupti_.library, "cuptiGetTimestamp"));
  std::uint64_t time = 0;
  if (read == nullptr || read(&time) != CUPTI_SUCCESS || time == 0) return;
  if (std::abs(static_cast<std::int64_t>(time) - journal::now().unix_ns) < kMostOffsetNs) return;
  throw CuptiError("CUPTI keeps a clock of its own here, as it does after torch.profiler has run, and under WSL");
}

void Tracer::adopt(std::span<void* const> contexts) {
  if (contexts.empty()) return;
  cupti_.ActivityEnableAndDump(CUPTI_ACTIVITY_KIND_DEVICE);
  cupti_.ActivityEnableAndDump(CUPTI_ACTIVITY_KIND_CONTEXT);
  for (void* context : contexts)
    on_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, {.context = static_cast<CUcontext>(context)});
}

void Tracer::end_host_samples() {
  if (stacks_) stacks_->end_samples();
}

void Tracer::write_thread_places() {
  if (stacks_) stacks_->write_thread_places();
}

void Tracer::subscribe() {
  std::array<char, 128> holder{};
#if CUPTI_API_VERSION >= 130000
  // The size in 13.0: it refuses the larger block of later headers, and a program may have brought that version along.
  constexpr std::size_t kSize = offsetof(CUpti_SubscriberParams, oldSubscriberSize) + sizeof(std::size_t);
  CUpti_SubscriberParams params{kSize, "gpuwork", holder.data(), holder.size() - 1};
  const CUptiResult result = cupti_.Subscribe_v2 != nullptr
                                 ? cupti_.Subscribe_v2(&subscriber_, on_callback, nullptr, &params)
                                 : cupti_.Subscribe(&subscriber_, on_callback, nullptr);
#else
  const CUptiResult result = cupti_.Subscribe(&subscriber_, on_callback, nullptr);
#endif
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw CuptiError(std::string("another CUPTI client holds this process (") +
                     (holder[0] != '\0' ? holder.data() : "such as Nsight or torch.profiler") + "); run without it");
  }
  check(cupti_, result, "cuptiSubscribe");
}

void Tracer::follow(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  check(cupti_, cupti_.EnableCallback(1, subscriber_, domain, id), "cuptiEnableCallback");
}

void Tracer::start_stacks() {
  try {
    CallStacks& stacks = stacks_.emplace(cupti_, sink_);
    wants_stacks_ = true;
    called_back_ = decoder_.driver_api().select(is_launch_call);
    coefficients_.leave_callbacks_alone();
    if (settings_.graphs == "graph") return;
    decoder_.take_stacks_of_nodes([&stacks](std::uint64_t node) { return stacks.of_node(node); });
    for (const CUpti_CallbackId id : CallStacks::kGraphEvents) follow(CUPTI_CB_DOMAIN_RESOURCE, id);
  } catch (const stacks::UnknownInterpreter& error) {
    sink_.write(journal::Warning{{error.what()}});
  }
}

void Tracer::start_graph_sampler() {
  graph_sampler_.emplace(cupti_, decoder_.driver_api(), sink_, instances_of_driver(),
                         [this](bool on) { switch_kind(CUPTI_ACTIVITY_KIND_GRAPH_TRACE, on); });
  for (const auto id : decoder_.driver_api().select(GraphSampler::follows)) follow(CUPTI_CB_DOMAIN_DRIVER_API, id);
}

void Tracer::serve_benchmarks() {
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
  const auto switch_work = [&](KernelTracing kind, bool on) {
    switch_kernels(kind, on);
    for (const CUpti_ActivityKind other : {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                           CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_OVERHEAD}) {
      switch_kind(other, on);
    }
    if (settings_.graphs == "graph" && !holds_whole_graphs()) switch_kind(CUPTI_ACTIVITY_KIND_GRAPH_TRACE, on);
    if (graph_sampler_) graph_sampler_->set_tracing(on);
  };
  if (inside_cuda_init && kernels) calls_enabled_singly_ = settings_.api != "all";
  // Calls are on first and off last, so that work at a window's edge has its launch.
  if (!tracing_) switch_calls(true);
  if (tracing_) switch_work(*tracing_, false);
  if (kernels) switch_work(*kernels, true);
  if (!kernels) switch_calls(false);
  if (!kernels) coefficients_.stop(subscriber_);
  tracing_ = kernels;
  switch_migrations();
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

// Enabling single functions is cheapest, because CUPTI then intercepts no others. But unless that is first done inside
// cuInit, it succeeds and records nothing. All must then be enabled and the unwanted ones disabled, which slows every
// call of the runtime for as long as the process lives (seen in CUPTI 13.0).
void Tracer::switch_calls(bool on) {
  if (settings_.api == "none") return;
  // A benchmark's clock is set by polling, which tracing would slow.
  const auto wanted = [&](std::string_view name) {
    return is_launch_call(name) || (is_query_call(name) && !settings_.benchmarks_lead);
  };
  const auto switch_functions = [&](const ApiNames::Choice& which, bool enable) {
    for (const auto id : decoder_.runtime_api().select(which)) cupti_.ActivityEnableRuntimeApi(id, enable ? 1 : 0);
    for (const auto id : decoder_.driver_api().select(which)) cupti_.ActivityEnableDriverApi(id, enable ? 1 : 0);
  };
  if (calls_enabled_singly_) {
    switch_functions(wanted, on);
  } else {
    switch_kind(CUPTI_ACTIVITY_KIND_RUNTIME, on);
    switch_kind(CUPTI_ACTIVITY_KIND_DRIVER, on);
    if (on && settings_.api != "all") {
      switch_functions([&](std::string_view name) { return !name.empty() && !wanted(name); }, false);
    }
  }
  // The runtime's calls reach the driver too, with the same correlation id.
  for (const CUpti_CallbackId id : called_back_) {
    const bool stays_on = (id == CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged && settings_.unified_memory != "off") ||
                          (graph_sampler_ && GraphSampler::follows(decoder_.driver_api().name(id)));
    if (!stays_on) cupti_.EnableCallback(on ? 1 : 0, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  if (stacks_) stacks_->switch_calls(on && wants_stacks_);
}

void Tracer::switch_migrations() {
  const bool on = migrations_usable_ && tracing_;
  if (on != migrations_on_) switch_kind(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, migrations_on_ = on);
}

// The counters can be set up only after cuInit, and most programs never need them.
void Tracer::want_migrations() {
  const std::scoped_lock lock(switch_mutex_);
  if (std::exchange(migrations_wanted_, true)) return;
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

void Tracer::flush() { deliver(0); }

void Tracer::flush_all() {
  deliver(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  if (pc_sampler_ && !out_of_service_) pc_sampler_->collect();
}

void Tracer::deliver(std::uint32_t flags) {
  if (out_of_service_) return;
  if (stacks_) stacks_->write_notes();
  if (cupti_.ActivityFlushAll(flags) != CUPTI_SUCCESS && flags != 0) sink_.write(journal::Loss{{loss::kCuptiErrors}});
  std::size_t dropped = 0;
  if (cupti_.ActivityGetNumDroppedRecords(nullptr, 0, &dropped) == CUPTI_SUCCESS && dropped > 0) {
    sink_.write(journal::Loss{{loss::kDroppedByCupti}, static_cast<std::int64_t>(dropped)});
  }
}

void Tracer::tick() {
  if (!had_context_) return;  // cuInit may still be under way.
  flush();
  if (pc_sampler_ && !out_of_service_) pc_sampler_->collect();
  buffers_.next_period();
  const bool quiet = std::exchange(requests_at_last_tick_, buffers_.requests()) == buffers_.requests();
  quiet_ticks_ = quiet ? quiet_ticks_ + 1 : 0;
  // A buffer that is still lent could be holding the answer back.
  if (quiet_ticks_ >= kQuietTicksPerCheck && !buffers_.any_lent()) check_for_takeover(0);
}

// Any client may replace the buffer callbacks, and CUPTI tells nobody. So ask for records that must come.
void Tracer::check_for_takeover(std::uint32_t flush_flags) {
  if (out_of_service_ || !had_context_) return;
  const auto signs_of_life = [&] { return buffers_.requests() + decoder_.device_records(); };
  const std::int64_t before = signs_of_life();
  cupti_.ActivityEnableAndDump(CUPTI_ACTIVITY_KIND_DEVICE);
  deliver(flush_flags);
  if (signs_of_life() != before || out_of_service_.exchange(true)) return;
  sink_.write(journal::Loss{{loss::kTakenOver}});
  sink_.write(journal::Warning{
      {"Another CUPTI client in the program, such as torch.profiler, took over the records; turn it off."}});
}

// Synchronising could hang a program that leaves a kernel running, so wait only for a while.
void Tracer::await_work(Ns patience_ns) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::nanoseconds(patience_ns);
  flush();
  while (buffers_.any_lent() && !out_of_service_ && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    flush();
  }
}

void Tracer::stop(Ns patience_ns) {
  set_tracing(std::nullopt);
  if (!out_of_service_) hold_kernel_tracing(false);
  await_work(patience_ns);
  follow_allocations(false);
  if (pc_sampler_ && !out_of_service_) pc_sampler_->stop(nullptr);
  flush_all();
  check_for_takeover(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  out_of_service_ = true;
}

}  // namespace gpuwork::capture
