// Calls of the functions that only some runs need. Each takes one block of parameters.
#pragma once

#include "profiler/capture/cupti.hpp"

namespace gpuwork::capture {

/// A call that CUPTI has refused.
struct CallError : CuptiError {
  CallError(const std::string& text, CUptiResult status) : CuptiError(text), result(status) {}
  CUptiResult result;
};

/// Throws CallError with the call, the code and, where there is one, the remedy.
void call_by_name(const Cupti& cupti, const char* function, void* parameters);

}  // namespace gpuwork::capture
