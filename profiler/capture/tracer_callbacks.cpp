// What a Tracer does when CUPTI calls back.
#include <algorithm>
#include <chrono>
#include <utility>

#include "profiler/capture/guard.hpp"
#include "profiler/capture/named_calls.hpp"
#include "profiler/capture/tracer.hpp"
#include "profiler/capture/waits.hpp"
#include "reports/journal/loss.hpp"

namespace gpuwork::capture {

void CUPTIAPI Tracer::lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  std::span<std::uint8_t> lent;
  if (Tracer* tracer = active) {
    guarded([&] {
      // A benchmark flushes after each short batch, and would clear a large buffer for every one.
      lent = tracer->buffers_.lend(tracer->settings_.benchmarks_lead ? Buffers::kMiddleBytes : Buffers::kLargeBytes);
      tracer->events_.thread_seen();
    });
  }
  *buffer = lent.data();
  *size = lent.size();
  *max_records = 0;
}

// Decoded here and now, because the names that records point to may not last.
void CUPTIAPI Tracer::take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                                  std::size_t size, std::size_t used) {
  if (Tracer* tracer = active) {
    guarded([&] {
      if (tracer->stacks_) tracer->stacks_->write_notes();
      tracer->decoder_.decode({buffer, used});
    });
    tracer->buffers_.take_back({buffer, size}, used);
  }
}

void CUPTIAPI Tracer::on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  Tracer* tracer = active;
  if (tracer == nullptr || tracer->out_of_service_) return;
  guarded([&] {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) tracer->on_driver_call(id, *static_cast<const CUpti_CallbackData*>(data));
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) tracer->on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    if (domain == CUPTI_CB_DOMAIN_STATE) tracer->on_state(id, *static_cast<const CUpti_StateData*>(data));
  });
}

void Tracer::on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (id >= ApiNames::kIdLimit) return;
  const bool entering = call.callbackSite == CUPTI_API_ENTER;
  if (!entering && keeps_hooks_) launch_gate_.leave();
  serve_driver_call(id, call);
  // Last, so that a thread inside the gate waits for none of the tracer's locks.
  if (entering && work_hooks_can_go_ && passes_gate(id)) launch_gate_.enter();
}

void Tracer::serve_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const bool entering = call.callbackSite == CUPTI_API_ENTER;
  const bool in_window = !between_windows_.load(std::memory_order_relaxed);
  if (keeps_hooks_ && entering) lone_calls_.enter(id);
  if (keeps_hooks_ && !entering && lone_calls_.leave(id) && !in_window) release_hook(id);
  if (events_.call_has_ended && launch_calls_[id]) time_call(id, entering, in_window);
  if (in_window && !entering && host_waits_[id]) {
    if (events_.wait_has_ended)
      events_.wait_has_ended(std::get<journal::Wait>(describe_wait(cupti_, decoder_.driver_api(), id, call)));
    events_.host_has_waited();
  }
  if (graph_sampler_) graph_sampler_->on_call(id, call);
  if (stacks_) stacks_->on_call(call);
  if (!entering) return;
  switch (id) {
    case CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRetain:
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged:
      return want_migrations();
    case CUPTI_DRIVER_TRACE_CBID_cuProfilerStart:
    case CUPTI_DRIVER_TRACE_CBID_cuProfilerStop:
      return events_.profiler_api(id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
    default:
      if (!in_window) return;
      coefficients_.on_call(subscriber_, id, call);
      if (waits_and_events_[id]) {
        sink_.write(describe_wait(cupti_, decoder_.driver_api(), id, call));
      }
  }
}

// A launch waits too, when the queue is full. A thread that only waits says nothing of those that launch.
void Tracer::time_call(CUpti_CallbackId id, bool entering, bool in_window) {
  constexpr std::chrono::microseconds kLeastWait{100};
  thread_local std::optional<std::chrono::steady_clock::time_point> entered;
  thread_local bool launches = false;
  const auto start = std::exchange(entered, std::nullopt);
  if (!in_window && !listens_) return;
  const auto now = std::chrono::steady_clock::now();
  if (entering) {
    entered = now;
    launches = launches || !waits_and_events_[id];
    return;
  }
  const std::chrono::nanoseconds took = now - start.value_or(now);
  events_.call_has_ended(launches && took >= kLeastWait ? took.count() : 0);
}

void Tracer::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const std::string_view cubin = loaded_cubin(resource);
    if (!settings_.benchmarks_lead) decoder_.add_module(cubin);
    if (pc_sampler_ && !cubin.empty()) pc_sampler_->add_module(cubin);
  }
  if (stacks_ && std::ranges::count(CallStacks::kGraphEvents, id) > 0) {
    stacks_->on_graph(id, *static_cast<const CUpti_GraphData*>(resource.resourceDescriptor));
  }
  const bool destroyed = id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING;
  if (!destroyed && id != CUPTI_CBID_RESOURCE_CONTEXT_CREATED) return;
  had_context_ = true;
  if (pc_sampler_) destroyed ? pc_sampler_->stop(resource.context) : pc_sampler_->start(resource.context);
  std::uint32_t context = 0;
  std::uint32_t device = 0;
  if (cupti_.GetContextId(resource.context, &context) == CUPTI_SUCCESS &&
      cupti_.GetDeviceId(resource.context, &device) == CUPTI_SUCCESS) {
    sink_.write(journal::Context{journal::now(), context, device, destroyed});
  }
}

void Tracer::on_state(CUpti_CallbackId id, const CUpti_StateData& state) {
  const bool fatal = id == CUPTI_CBID_STATE_FATAL_ERROR;
  if (fatal) out_of_service_ = true;
  if (id != CUPTI_CBID_STATE_WARNING) sink_.write(journal::Loss{{loss::kCuptiErrors}});
  const char* message = state.notification.message;
  sink_.write(journal::Warning{{std::string(fatal ? "CUPTI shut itself down: " : "CUPTI reports: ") +
                                (message != nullptr ? message : "no message") + " (code " +
                                std::to_string(state.notification.result) + ")."}});
}

}  // namespace gpuwork::capture
