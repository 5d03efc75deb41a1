// What each wait is for, read from the arguments of the driver's calls.
//
// CUPTI's synchronisation records would say the same, but enabling them makes it intercept every API call, which
// slows a launch-bound program by several percent.
#pragma once

#include "profiler/capture/api_names.hpp"
#include "reports/journal/records.hpp"

namespace gpuwork::capture {

struct StreamIds {
  std::int64_t context = 0, stream = kNone;
};
StreamIds identify_stream(const Cupti& cupti, const CUpti_CallbackData& call, CUstream stream, bool per_thread);

bool is_wait_or_event_call(std::string_view name);

/// For the entry callback of a driver function for which `is_wait_or_event_call` holds.
journal::Record describe_wait(const Cupti& cupti, const ApiNames& driver_api, CUpti_CallbackId id,
                              const CUpti_CallbackData& call);

}  // namespace gpuwork::capture
