#include "profiler/capture/tracer.hpp"

#include <dlfcn.h>

#include <array>
#include <cstddef>
#include <utility>

#include "profiler/capture/named_calls.hpp"
#include "profiler/capture/waits.hpp"

namespace gpuwork::capture {
namespace {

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
      launch_calls_(decoder_.driver_api().set_of(is_launch_call)),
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
  if (keeps_hooks_) follow_all_launch_calls();  // To know which are under way at a window's edge.
  active = this;
  switch_kind(CUPTI_ACTIVITY_KIND_DEVICE, true);
  switch_kind(CUPTI_ACTIVITY_KIND_CONTEXT, true);
  hold_kernel_tracing(pc_sampler_ && !settings_.benchmarks_lead);
  // CUPTI crashes if this is switched under a graph that exists. The journal's reader drops those between windows.
  if (holds_whole_graphs()) switch_kind(CUPTI_ACTIVITY_KIND_GRAPH_TRACE, true);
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

void Tracer::follow_all_launch_calls() {
  called_back_ = decoder_.driver_api().select(is_launch_call);
  coefficients_.leave_callbacks_alone();
}

void Tracer::start_stacks() {
  try {
    CallStacks& stacks = stacks_.emplace(cupti_, sink_);
    wants_stacks_ = true;
    follow_all_launch_calls();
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

}  // namespace gpuwork::capture
