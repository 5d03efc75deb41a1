// Calls of CUPTI's profiling functions, which all take one block of parameters.
#pragma once

#include "profiler/capture/named_calls.hpp"
#include "profiler/counters/parameter_sizes.hpp"

/// Calls `function` with a `Params` of the given fields, and returns the block with its results. Throws CuptiError.
#define GPUWORK_PROFILE(cupti, function, Params, ...) \
  ::gpuwork::counters::call_with(cupti, #function,    \
                                 Params{.structSize = ::gpuwork::counters::PinnedSize<Params>::kBytes, __VA_ARGS__})

namespace gpuwork::counters {

using capture::call_by_name;
using capture::CallError;
using capture::Cupti;
using capture::CuptiError;

template <class Params>
Params call_with(const Cupti& cupti, const char* function, Params parameters) {
  call_by_name(cupti, function, &parameters);
  return parameters;
}

}  // namespace gpuwork::counters
