// Drives the stand-in for CUPTI. It keeps CUPTI's rules for buffers, and leaves parsing and names to the real library.
#pragma once

#include <cupti.h>

#include <cstdint>

#pragma GCC visibility push(default)
namespace gpuwork::stand_in {

void reset();

void create_context();
/// Writes a call and its kernel, if those are enabled. An unfinished kernel has the end time 0.
void launch(const char* name = "kernel", bool finished = true);
void finish_kernels();

/// While set, a flush delivers nothing, as if a kernel never ended.
void hold_buffers(bool held);
void subscribe_another_tool();
void take_over_buffers();
void refuse_to_enable();
void fail_fatally();
void call_driver(CUpti_CallbackId id, const void* arguments = nullptr);

/// Whether anything is enabled that costs a launch time.
bool slows_launches();
bool is_enabled(CUpti_ActivityKind kind);

}  // namespace gpuwork::stand_in
#pragma GCC visibility pop
