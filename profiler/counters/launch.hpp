// What a call of the driver launches: the function, and its shape.
#pragma once

#include <cupti.h>

#include <optional>

#include "reports/model/work.hpp"

namespace gpuwork::counters {

struct Launch {
  const char* symbol = nullptr;
  CUcontext context = nullptr;
  CUfunction function = nullptr;  ///< It may be a CUkernel, which the driver launches too.
  /// As the call gives it: without registers, and with only the dynamic shared memory.
  std::optional<LaunchShape> shape;
};

/// `id` is one of the calls that launch a kernel.
Launch launch_in(CUpti_CallbackId id, const CUpti_CallbackData& call);

/// With what the function adds, as a trace has it. What the driver does not tell is left unknown.
std::optional<LaunchShape> whole_shape(const Launch& launch);

}  // namespace gpuwork::counters
