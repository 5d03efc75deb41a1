// Calls of the CUDA driver from libraries that must load without it.
#pragma once

#include <dlfcn.h>

// A name may be cuda.h's macro for a versioned one, so it is expanded before it is quoted.
#define GPUWORK_QUOTED(text) #text
#define GPUWORK_DRIVER(function) \
  reinterpret_cast<decltype(&(function))>(gpuwork::driver_function(GPUWORK_QUOTED(function)))

namespace gpuwork {

/// Null only in a process that the driver has not loaded this code into, and that has no driver.
inline void* driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library == nullptr ? nullptr : dlsym(library, name);
}

}  // namespace gpuwork
