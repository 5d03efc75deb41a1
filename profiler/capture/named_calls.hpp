// Calls of the functions that only some runs need.
#pragma once

#include "profiler/capture/cupti.hpp"

namespace gpuwork::capture {

/// A call that CUPTI has refused.
struct CallError : CuptiError {
  CallError(const std::string& text, CUptiResult status) : CuptiError(text), result(status) {}
  CUptiResult result;
};

/// For a function that takes one block of parameters. Throws CallError with the call, the code and, where there is one,
/// the remedy.
void call_by_name(const Cupti& cupti, const char* function, void* parameters);

void unsubscribe(const Cupti& cupti, CUpti_SubscriberHandle subscriber);

}  // namespace gpuwork::capture
