// Calls of CUPTI's profiling functions, which all take one block of parameters.
#pragma once

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include "profiler/capture/cupti.hpp"

/// Calls `function` with a `Params` of the given fields, and returns the block with its results. Throws CuptiError.
#define GPUWORK_PROFILE(cupti, function, Params, ...) \
  ::gpuwork::counters::call_with(cupti, #function, Params{.structSize = Params##_STRUCT_SIZE, __VA_ARGS__})

/// The same for a block that has grown in later headers. It ends at the field `last`, so that an older CUPTI takes it.
#define GPUWORK_PROFILE_UP_TO(last, cupti, function, Params, ...) \
  ::gpuwork::counters::call_with(cupti, #function,                \
                                 Params{.structSize = CUPTI_PROFILER_STRUCT_SIZE(Params, last), __VA_ARGS__})

namespace gpuwork::counters {

using capture::Cupti;
using capture::CuptiError;

/// Throws CuptiError with the call, the code and, where there is one, the remedy.
void call_by_name(const Cupti& cupti, const char* function, void* parameters);

template <class Params>
Params call_with(const Cupti& cupti, const char* function, Params parameters) {
  call_by_name(cupti, function, &parameters);
  return parameters;
}

}  // namespace gpuwork::counters
