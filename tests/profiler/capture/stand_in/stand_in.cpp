#include "tests/profiler/capture/stand_in/stand_in.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <list>
#include <mutex>
#include <set>
#include <utility>

namespace gpuwork::stand_in {
namespace {

#if CUPTI_API_VERSION >= 130100
using KernelRecord = CUpti_ActivityKernel11;
#elif CUPTI_API_VERSION >= 130000
using KernelRecord = CUpti_ActivityKernel10;
#else
using KernelRecord = CUpti_ActivityKernel9;
#endif

#if CUPTI_API_VERSION >= 130200
using DeviceRecord = CUpti_ActivityDevice6;
#else
using DeviceRecord = CUpti_ActivityDevice5;
#endif

struct Buffer {
  std::uint8_t* bytes = nullptr;
  std::size_t size = 0, used = 0;
  std::list<KernelRecord*> unfinished;
};

struct State {
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  CUpti_CallbackFunc callback = nullptr;
  void* subscriber = nullptr;
  std::set<int> kinds, runtime_calls, driver_calls, driver_callbacks;
  std::list<Buffer> buffers;
  std::size_t dropped = 0;
  std::uint32_t correlation = 0;
  bool is_inside_call = false;    // As far as CUPTI knows: it has missed that call's end.
  bool intercepts_early = false;  // Functions that are first enabled after cuInit give no records.
  bool held = false, occupied = false, refusing = false, taken = false, expects_zeroes = false;
  std::int64_t clock_offset_ns = 0;
};

std::recursive_mutex mutex;
State& state = *new State;  // Exit handlers still use it.

std::uint64_t now_ns() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

template <class Record>
Record* append(const Record& record) {
  if (state.taken || state.request == nullptr) return nullptr;
  if (state.buffers.empty() || state.buffers.back().used + sizeof record > state.buffers.back().size) {
    Buffer buffer;
    std::size_t most_records = 0;
    state.request(&buffer.bytes, &buffer.size, &most_records);
    if (buffer.bytes == nullptr) {
      ++state.dropped;
      return nullptr;
    }
    state.buffers.push_back(buffer);
  }
  Buffer& buffer = state.buffers.back();
  return new (buffer.bytes + std::exchange(buffer.used, buffer.used + sizeof record)) Record(record);
}

void append_device() {
  DeviceRecord device{.kind = CUPTI_ACTIVITY_KIND_DEVICE, .name = strdup("Stand-in"), .isCudaVisible = 1};
  device.uuid.bytes[0] = '\xa2';  // The third GPU of NVML's stand-in.
  append(device);
}

CUptiResult switch_member(std::set<int> State::*set, unsigned member, bool on) {
  const std::scoped_lock lock(mutex);
  if (on) {
    (state.*set).insert(static_cast<int>(member));
  } else {
    (state.*set).erase(static_cast<int>(member));
  }
  return CUPTI_SUCCESS;
}

std::uint32_t next_correlation() {
  const std::scoped_lock lock(mutex);
  return state.is_inside_call ? state.correlation : ++state.correlation;
}

bool is_hooked(CUpti_CallbackId id) {
  const std::scoped_lock lock(mutex);
  return state.driver_callbacks.contains(static_cast<int>(id)) || state.driver_calls.contains(static_cast<int>(id));
}

void write_call(std::uint32_t id, std::uint64_t time) {
  constexpr CUpti_CallbackId kLaunch = CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000;
  constexpr CUpti_CallbackId kDriverLaunch = CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel;
  const auto thread = static_cast<std::uint32_t>(gettid());
  if (is_enabled(CUPTI_ACTIVITY_KIND_RUNTIME) || (state.intercepts_early && state.runtime_calls.contains(kLaunch))) {
    append(CUpti_ActivityAPI{CUPTI_ACTIVITY_KIND_RUNTIME, kLaunch, time, time + 10, 0, thread, id});
  } else if (state.intercepts_early && state.driver_calls.contains(kDriverLaunch)) {
    append(CUpti_ActivityAPI{CUPTI_ACTIVITY_KIND_DRIVER, kDriverLaunch, time, time + 10, 0, thread, id});
  }
}

bool traces_kernels() {
  return is_enabled(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) || is_enabled(CUPTI_ACTIVITY_KIND_KERNEL);
}

void write_launch(std::uint32_t id, const char* name, bool finished, std::uint64_t graph_node = 0, int blocks = 0) {
  const std::scoped_lock lock(mutex);
  const std::uint64_t time = now_ns();
  if (traces_kernels()) {
    KernelRecord* kernel = append(KernelRecord{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                               .start = time + 20,
                                               .end = finished ? time + 30 : 0,
                                               .gridX = blocks,
                                               .correlationId = id,
                                               .name = name,
                                               .graphNodeId = graph_node});
    if (kernel != nullptr && !finished) state.buffers.back().unfinished.push_back(kernel);
  }
  write_call(id, time);
}

template <class Function>
Function* real(const char* name) {
  static void* const library = dlopen(GPUWORK_REAL_CUPTI, RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

void reset() { state = {}; }

// A forked child has only the thread that forked, so it could not release another's lock.
void start_over_in_child() {
  new (&mutex) std::recursive_mutex;
  new (&state) State;
}

void load_module(std::string_view cubin) {
  CUpti_ModuleResourceData module{.cubinSize = cubin.size(), .pCubin = cubin.data()};
  const CUpti_ResourceData resource{.resourceDescriptor = &module};
  state.callback(state.subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &resource);
}

void create_context() {
  if (state.callback == nullptr) return;
  const CUpti_ResourceData resource{};
  state.callback(state.subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &resource);
  const std::scoped_lock lock(mutex);
  state.intercepts_early = !state.runtime_calls.empty() || !state.driver_calls.empty();
  append_device();
}

void launch(const char* name, bool finished, int blocks) {
  write_launch(next_correlation(), name, finished, 0, blocks);
}

void run(const TimedWork& work) {
  const std::scoped_lock lock(mutex);
  const std::uint32_t id = next_correlation();
  write_call(id, now_ns());
  const auto place = [&](auto record) {
    record.start = work.start_ns;
    record.end = work.start_ns + work.duration_ns;
    record.deviceId = work.device;
    record.streamId = work.stream;
    record.correlationId = id;
    append(record);
  };
  if (work.name != nullptr && traces_kernels()) {
    place(KernelRecord{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                       .gridX = 1,
                       .gridY = 1,
                       .gridZ = 1,
                       .blockX = 32,
                       .blockY = 1,
                       .blockZ = 1,
                       .name = work.name});
  } else if (work.name == nullptr && is_enabled(CUPTI_ACTIVITY_KIND_MEMCPY)) {
    place(CUpti_ActivityMemcpy6{
        .kind = CUPTI_ACTIVITY_KIND_MEMCPY, .copyKind = static_cast<std::uint8_t>(work.copy), .bytes = work.bytes});
  }
}

bool launch_with(const char* name, void** arguments, std::uint64_t graph_node) {
  constexpr CUpti_CallbackId kLaunch = CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel;
  const bool followed = calls_back(kLaunch);
  const cuLaunchKernel_params parameters{.kernelParams = arguments};
  CUpti_CallbackData call{.callbackSite = CUPTI_API_ENTER,
                          .functionParams = &parameters,
                          .symbolName = name,
                          .correlationId = next_correlation()};
  if (followed) state.callback(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, kLaunch, &call);
  write_launch(call.correlationId, name, true, graph_node);
  call.callbackSite = CUPTI_API_EXIT;
  if (followed) state.callback(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, kLaunch, &call);
  return followed;
}

void tell_of_graph(CUpti_CallbackId id, const CUpti_GraphData& event) {
  CUpti_GraphData copy = event;
  const CUpti_ResourceData resource{.resourceDescriptor = &copy};
  state.callback(nullptr, CUPTI_CB_DOMAIN_RESOURCE, id, &resource);
}

void finish_kernels() {
  const std::scoped_lock lock(mutex);
  for (Buffer& buffer : state.buffers) {
    for (KernelRecord* kernel : std::exchange(buffer.unfinished, {})) kernel->end = now_ns() + 30;
  }
}

void hold_buffers(bool held) {
  const std::scoped_lock lock(mutex);
  state.held = held;
}

void subscribe_another_tool(bool subscribed) { state.occupied = subscribed; }

bool is_as_new() {
  const std::scoped_lock lock(mutex);
  return state.callback == nullptr && state.kinds.empty() && state.buffers.empty() && !state.expects_zeroes;
}

void shift_clock(std::int64_t offset_ns) { state.clock_offset_ns = offset_ns; }

void take_over_buffers() {
  const std::scoped_lock lock(mutex);
  state.taken = true;
}

void refuse_to_enable() { state.refusing = true; }

void fail_fatally() {
  CUpti_StateData data{};
  data.notification = {CUPTI_ERROR_HARDWARE, "it broke"};
  state.callback(nullptr, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &data);
}

bool calls_back(CUpti_CallbackId id) {
  const std::scoped_lock lock(mutex);
  return state.driver_callbacks.contains(static_cast<int>(id));
}

void call_driver(CUpti_CallbackId id, const void* arguments) {
  if (!calls_back(id)) return;
  const CUpti_CallbackData call{.callbackSite = CUPTI_API_ENTER, .functionParams = arguments};
  state.callback(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}

void around_driver_call(CUpti_CallbackId id, const char* symbol, const std::function<CUresult()>& effect,
                        const void* arguments) {
  const bool followed = calls_back(id);
  const bool was_hooked = is_hooked(id);
  CUresult result = CUDA_SUCCESS;
  std::uint64_t correlation_data = 0;
  CUpti_CallbackData call{.callbackSite = CUPTI_API_ENTER,
                          .functionParams = arguments,
                          .functionReturnValue = &result,
                          .symbolName = symbol,
                          .context = reinterpret_cast<CUcontext>(&state),
                          .correlationData = &correlation_data};
  if (followed) state.callback(state.subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
  result = effect();
  std::unique_lock lock(mutex);
  if (was_hooked && !is_hooked(id)) state.is_inside_call = true;
  lock.unlock();
  call.callbackSite = CUPTI_API_EXIT;
  if (followed) state.callback(state.subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}

bool slows_launches() {
  const std::scoped_lock lock(mutex);
  return !state.runtime_calls.empty() || std::any_of(state.kinds.begin(), state.kinds.end(), [](int kind) {
    return kind != CUPTI_ACTIVITY_KIND_DEVICE && kind != CUPTI_ACTIVITY_KIND_CONTEXT &&
           kind != CUPTI_ACTIVITY_KIND_MEMORY2;
  });
}

bool is_enabled(CUpti_ActivityKind kind) {
  const std::scoped_lock lock(mutex);
  return state.kinds.contains(kind);
}

// NOLINTBEGIN(readability-named-parameter,readability-inconsistent-declaration-parameter-name): CUPTI's declarations.
#pragma GCC visibility push(default)
extern "C" {

CUptiResult cuptiActivityFlushAll(std::uint32_t flags) {
  const std::scoped_lock lock(mutex);
  std::erase_if(state.buffers, [&](const Buffer& buffer) {
    if (flags == 0 && (state.held || !buffer.unfinished.empty())) return false;
    if (!state.taken) state.complete(nullptr, 0, buffer.bytes, buffer.size, buffer.used);
    return true;
  });
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && samples_instructions()) return CUPTI_ERROR_NOT_COMPATIBLE;
  return state.refusing ? CUPTI_ERROR_NOT_INITIALIZED : switch_member(&State::kinds, kind, true);
}
CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) { return switch_member(&State::kinds, kind, false); }
CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId id, std::uint8_t on) {
  return switch_member(&State::runtime_calls, id, on != 0);
}
CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId id, std::uint8_t on) {
  return switch_member(&State::driver_calls, id, on != 0);
}
CUptiResult cuptiEnableCallback(std::uint32_t on, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  return domain == CUPTI_CB_DOMAIN_DRIVER_API ? switch_member(&State::driver_callbacks, id, on != 0) : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableAndDump(CUpti_ActivityKind) {
  const std::scoped_lock lock(mutex);
  append_device();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
  const std::scoped_lock lock(mutex);
  *dropped = std::exchange(state.dropped, 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  state.request = request;
  state.complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* subscriber) {
  if (state.occupied) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  if (handle != nullptr) *handle = reinterpret_cast<CUpti_SubscriberHandle>(&state);
  state.callback = callback;
  state.subscriber = subscriber;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
  if (handle == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  const std::scoped_lock lock(mutex);
  state.callback = nullptr;
  state.driver_callbacks.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time) {
  *time = now_ns() + state.clock_offset_ns;
  return CUPTI_SUCCESS;
}

#if CUPTI_API_VERSION >= 130000
CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* user,
                              CUpti_SubscriberParams* params) {
  // As CUPTI 13.0 does with the larger block of later headers.
  if (params->structSize > offsetof(CUpti_SubscriberParams, oldSubscriberSize) + sizeof(std::size_t)) {
    return CUPTI_ERROR_INVALID_PARAMETER;
  }
  if (state.occupied) std::strncpy(params->oldSubscriberName, "Nsight", params->oldSubscriberSize);
  return cuptiSubscribe(handle, callback, user);
}
#endif

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  const char* other = std::getenv("STAND_IN_VERSION");
  constexpr std::uint32_t kSound = CUPTI_API_VERSION + (CUPTI_API_VERSION == 130000 ? 1 : 0);  // That one is warned of.
  *version = other != nullptr ? std::stoul(other) : kSound;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t size, CUpti_Activity** record) {
  static auto* const next = real<decltype(cuptiActivityGetNextRecord)>(__func__);
  return next(buffer, size, record);
}
CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
  return real<decltype(cuptiGetCallbackName)>(__func__)(domain, id, name);
}
CUptiResult cuptiGetResultString(CUptiResult result, const char** text) {
  return real<decltype(cuptiGetResultString)>(__func__)(result, text);
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig*, std::uint32_t) {
  return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityEnableDeviceGraph(std::uint8_t) { return CUPTI_SUCCESS; }
CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute which, std::size_t*, void* value) {
  if (which == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER) state.expects_zeroes = *static_cast<char*>(value) != 0;
  return CUPTI_SUCCESS;
}
CUptiResult cuptiEnableDomain(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain) { return CUPTI_SUCCESS; }
CUptiResult cuptiGetContextId(CUcontext, std::uint32_t*) { return CUPTI_SUCCESS; }
CUptiResult cuptiGetDeviceId(CUcontext, std::uint32_t*) { return CUPTI_SUCCESS; }
CUptiResult cuptiGetGraphNodeId(CUgraphNode node, std::uint64_t* id) {
  *id = reinterpret_cast<std::uintptr_t>(node);
  return CUPTI_SUCCESS;
}
CUptiResult cuptiGetStreamIdEx(CUcontext, CUstream stream, std::uint8_t, std::uint32_t* id) {
  *id = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(stream));
  return CUPTI_SUCCESS;
}
CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType) { return CUPTI_SUCCESS; }
}
#pragma GCC visibility pop
// NOLINTEND(readability-named-parameter,readability-inconsistent-declaration-parameter-name)

}  // namespace gpuwork::stand_in
