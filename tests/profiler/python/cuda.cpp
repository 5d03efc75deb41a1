// A stand-in for two GPUs: the CUDA runtime as far as the package's library calls it, and a framework for the tests.
// Work takes real time, in order on each stream, and is reported through the stand-in for CUPTI.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "profiler/sampling/cuda/kernels.hpp"
#include "reports/journal/records.hpp"
#include "tests/profiler/capture/stand_in/stand_in.hpp"

namespace {

using namespace gpuwork;

struct StandInContext {
  int device = 0;
  bool active = false, cache_is_warm = false, lines_persist = false;
  std::map<std::uint32_t, std::uint64_t> idle_at_ns;  // By stream.
};

std::recursive_mutex mutex;
std::array<StandInContext, 3> contexts{{{0}, {1}, {0}}};  // The last is not a primary one.
thread_local StandInContext* current = nullptr;
std::set<const void*> device_memory, pinned_memory;
std::set<std::string>& names = *new std::set<std::string>;
bool broken = false;

std::uint64_t now_ns() { return journal::now().unix_ns; }

void start_driver() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (const char* path = std::getenv("CUDA_INJECTION64_PATH"))
      reinterpret_cast<int (*)()>(dlsym(dlopen(path, RTLD_NOW), "InitializeInjection"))();
  });
}

StandInContext& activated(int position) {
  start_driver();
  if (!std::exchange(contexts.at(position).active, true)) stand_in::create_context();
  return contexts.at(position);
}

StandInContext& here() { return *(current != nullptr ? current : current = &activated(0)); }

void enqueue(StandInContext& context, stand_in::TimedWork work) {
  constexpr std::uint64_t kLatencyNs = 1000;
  const std::scoped_lock lock(mutex);
  std::uint64_t& idle_at_ns = context.idle_at_ns[work.stream];
  work.device = context.device;
  work.start_ns = std::max(now_ns() + kLatencyNs, idle_at_ns);
  idle_at_ns = work.start_ns + work.duration_ns;
  stand_in::run(work);
}

bool is_busy() {
  StandInContext& context = here();
  const std::scoped_lock lock(mutex);
  return std::ranges::any_of(context.idle_at_ns, [](const auto& stream) { return stream.second > now_ns(); });
}

CUresult get_current(StandInContext** context) {
  *context = current;
  return CUDA_SUCCESS;
}
CUresult set_current(StandInContext* context) {
  current = context;
  return CUDA_SUCCESS;
}
CUresult current_device(CUdevice* device) {
  *device = here().device;
  return CUDA_SUCCESS;
}
CUresult device_at(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}
CUresult primary_state(CUdevice device, unsigned* /*flags*/, int* active) {
  *active = contexts.at(device).active ? 1 : 0;
  return CUDA_SUCCESS;
}
CUresult retain_primary(StandInContext** context, CUdevice device) {
  *context = &activated(device);
  return CUDA_SUCCESS;
}
CUresult release_primary(CUdevice /*device*/) { return CUDA_SUCCESS; }

cudaError_t allocate(std::set<const void*>& kind, void** memory, std::size_t bytes) {
  here();
  kind.insert(*memory = std::malloc(bytes));
  return cudaSuccess;
}

cudaError_t release(std::set<const void*>& kind, void* memory) {
  here();
  kind.erase(memory);
  std::free(memory);
  return cudaSuccess;
}

}  // namespace

void gpuwork::launch_spin(cudaStream_t /*stream*/, std::int64_t cycles) {
  enqueue(here(), {.name = "control_spin", .duration_ns = static_cast<std::uint64_t>(500 + cycles / 2)});
}

void gpuwork::launch_read_through(cudaStream_t /*stream*/, void* /*zeroed*/, std::size_t /*bytes*/) {
  here().cache_is_warm = here().lines_persist;
  enqueue(here(), {.name = "evict_l2", .duration_ns = 70'000});
}

// NOLINTBEGIN(readability-named-parameter,readability-inconsistent-declaration-parameter-name): CUDA's declarations.
extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  start_driver();
  *count = 2;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {.name = "Stand-in", .uuid = {{device == 0 ? '\xa2' : '\xa3'}}, .major = 9};
  return cudaSuccess;
}

// Its memory moves 1,000 GB/s.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
  const std::map<int, int> known{
      {cudaDevAttrL2CacheSize, 1024}, {cudaDevAttrMemoryClockRate, 1'000'000}, {cudaDevAttrGlobalMemoryBusWidth, 4000}};
  if (!known.contains(which)) return cudaErrorInvalidValue;
  *value = known.at(which);
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult*) {
  const auto address = [](auto* typed) { return reinterpret_cast<void*>(typed); };
  *function = std::map<std::string, void*>{{"cuCtxGetCurrent", address(get_current)},
                                           {"cuCtxSetCurrent", address(set_current)},
                                           {"cuCtxGetDevice", address(current_device)},
                                           {"cuDeviceGet", address(device_at)},
                                           {"cuDevicePrimaryCtxGetState", address(primary_state)},
                                           {"cuDevicePrimaryCtxRetain", address(retain_primary)},
                                           {"cuDevicePrimaryCtxRelease", address(release_primary)}}[name];
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  current = &activated(device);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  while (is_busy()) {
  }
  return broken ? cudaErrorIllegalAddress : cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void*, std::size_t bytes, cudaMemcpyKind, cudaStream_t) {
  const auto kind = device_memory.contains(to) ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
  enqueue(here(), {.duration_ns = bytes / 64, .copy = kind, .bytes = bytes});
  return cudaSuccess;
}

// The tests' arrays lie in the host's memory.
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind) {
  std::memcpy(to, from, bytes);
  enqueue(here(), {.duration_ns = 1 + bytes / 64, .copy = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, .bytes = bytes});
  return cudaSuccess;
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  here().lines_persist = false;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* memory) {
  attributes->type = pinned_memory.contains(memory) ? cudaMemoryTypeHost : cudaMemoryTypeUnregistered;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) { return allocate(device_memory, memory, bytes); }
cudaError_t cudaMallocHost(void** memory, std::size_t bytes) { return allocate(pinned_memory, memory, bytes); }
cudaError_t cudaFree(void* memory) { return release(device_memory, memory); }
cudaError_t cudaFreeHost(void* memory) { return release(pinned_memory, memory); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamQuery(cudaStream_t) { return is_busy() ? cudaErrorNotReady : cudaSuccess; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned) { return cudaSuccess; }
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaMemset(void*, int, std::size_t) { return cudaSuccess; }
cudaError_t cudaDriverGetVersion(int*) { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "an illegal memory access was encountered"; }

#pragma GCC visibility push(default)
/// `context` is a position in `contexts`, or -1 for the current one.
void framework_launch(const char* name, std::uint64_t duration_ns, std::uint32_t stream, int context) {
  const std::scoped_lock lock(mutex);
  enqueue(context < 0 ? here() : activated(context), {names.emplace(name).first->c_str(), 0, duration_ns, 0, stream});
}

/// It takes 5 us from a warm cache, and 9 us from a cold one.
void framework_read(bool persisting) {
  framework_launch("read", std::exchange(here().cache_is_warm, true) ? 5000 : 9000, 0, -1);
  here().lines_persist = persisting;
}

void framework_upload(std::uint64_t bytes) {
  enqueue(here(), {.duration_ns = bytes / 64, .copy = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, .bytes = bytes});
}

void framework_download(std::uint32_t bytes) {
  enqueue(here(), {.duration_ns = 1 + bytes / 64, .copy = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, .bytes = bytes});
}

/// These two are seen by the callbacks that note stacks, and by those that count.
void framework_launch_with_callbacks() {
  here();
  stand_in::launch_with("called_back", nullptr);
}
void framework_launch_for_counters(const char* name, int amount) { stand_in::launch_through_driver(name, amount); }

void framework_launch_without_end() { stand_in::launch("endless", false); }
void framework_use_context(int position) { current = &activated(position); }
int framework_current_context() { return current == nullptr ? -1 : static_cast<int>(current - contexts.data()); }
bool framework_context_is_active(int position) { return contexts.at(position).active; }
int framework_allocations() { return static_cast<int>(device_memory.size()); }
void framework_fault() { broken = true; }
void framework_subscribe(bool subscribed) { stand_in::subscribe_another_tool(subscribed); }
void framework_shift_clock(std::int64_t offset_ns) { stand_in::shift_clock(offset_ns); }
bool framework_finds_cupti_free() { return stand_in::is_as_new(); }
#pragma GCC visibility pop
}
// NOLINTEND(readability-named-parameter,readability-inconsistent-declaration-parameter-name)
