// Drives the stand-in for CUPTI. It keeps CUPTI's rules for buffers, and leaves parsing and names to the real library.
#pragma once

#include <cupti.h>

#include <cstdint>
#include <functional>
#include <string_view>

#pragma GCC visibility push(default)
namespace gpuwork::stand_in {

void reset();
void start_over_in_child();

void create_context();
void load_module(std::string_view cubin);
/// Writes a call and its kernel, if those are enabled. An unfinished kernel has the end time 0.
void launch(const char* name = "kernel", bool finished = true, int blocks = 0);
/// Writes a call and its work, which starts at `start_ns` on the wall clock. A copy has no name.
struct TimedWork {
  const char* name = nullptr;
  std::uint64_t start_ns = 0, duration_ns = 0;
  std::uint32_t device = 0, stream = 0;
  CUpti_ActivityMemcpyKind copy = CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN;
  std::uint64_t bytes = 0;
};
void run(const TimedWork& work);
/// The same as `launch` through cuLaunchKernel. Returns whether that called back.
bool launch_with(const char* name, void** arguments, std::uint64_t graph_node = 0);
/// Calls back with an event of a graph. A node's id is its handle.
void tell_of_graph(CUpti_CallbackId id, const CUpti_GraphData& event);
void finish_kernels();

/// While set, a flush delivers nothing, as if a kernel never ended.
void hold_buffers(bool held);
void subscribe_another_tool(bool subscribed = true);
/// Whether another tool would find no subscriber, nothing enabled and no buffer of ours.
bool is_as_new();
void shift_clock(std::int64_t offset_ns);
void take_over_buffers();
void refuse_to_enable();
void fail_fatally();
bool calls_back(CUpti_CallbackId id);
void call_driver(CUpti_CallbackId id, const void* arguments = nullptr);
/// Calls back at the entry and the exit, if that is enabled. If the function loses both its callback and its records
/// meanwhile, all later launches share an id.
void around_driver_call(CUpti_CallbackId id, const char* symbol, const std::function<CUresult()>& effect,
                        const void* arguments = nullptr);

/// A launch that the range profiler sees. Each metric of the kernel reads `amount`, with three exceptions: the bytes
/// are 1,000 more unless the launch before it cleaned the cache, the L1 hit rate is no number, and a name without a dot
/// does not exist. The chip counts no tensor operations.
void launch_through_driver(const char* symbol, double amount, int blocks = 0, CUfunction function = nullptr);
std::uint64_t driver_launches();
void refuse_counters(CUptiResult why);
void drop_next_range();
/// Of PM sampling: the SMs are half active and the tensor pipes a quarter, and GPU n reads 100 (n + 1) GB/s.
double sampled_value(const std::uint8_t* image, std::string_view metric);

/// Whether anything is enabled that costs a launch time.
bool slows_launches();
bool is_enabled(CUpti_ActivityKind kind);
bool samples_instructions();

}  // namespace gpuwork::stand_in
#pragma GCC visibility pop
