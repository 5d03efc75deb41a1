// For tests that call the real CUPTI without a GPU.
#pragma once

#include <cupti_version.h>
#include <dlfcn.h>

namespace gpuwork::test {

/// Without a driver, every function of CUPTI 13.2 calls itself until the stack ends.
inline bool real_cupti_is_usable() {
  return CUPTI_API_VERSION < 130200 || dlopen("libcuda.so.1", RTLD_LAZY) != nullptr;
}

inline constexpr const char* kCuptiNeedsADriver = "this CUPTI does nothing without a driver";

}  // namespace gpuwork::test
