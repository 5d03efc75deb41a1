#include "profiler/machine/nvml.hpp"

#include <dlfcn.h>

namespace gpuwork::nvml {
namespace {

/// Never shut down or closed: another thread may still be reading when the process ends.
void* start_library() {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  auto* initialize = reinterpret_cast<int (*)()>(dlsym(library, "nvmlInit_v2"));
  return initialize != nullptr && initialize() == kSuccess ? library : nullptr;
}

}  // namespace

void* find_function(const char* name) {
  static void* const library = start_library();
  return library != nullptr ? dlsym(library, name) : nullptr;
}

std::optional<Handle> find_gpu(const std::string& uuid) {
  const auto handle = query<Handle>("nvmlDeviceGetHandleByUUID", uuid.c_str());
  if (!handle || !uuid.starts_with("MIG-")) return handle;
  return query<Handle>("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", *handle);
}

}  // namespace gpuwork::nvml
