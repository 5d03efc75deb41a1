#include "profiler/sampling/counter_pass.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "reports/journal/settings.hpp"

namespace gpuwork {

bool in_counter_pass() { return std::getenv(journal::kCountersVariable) != nullptr; }

std::int64_t counted_iterations() {
  const char* settings = std::getenv(journal::kCountersVariable);
  return settings != nullptr ? journal::decode_counter_settings(settings).launches : 0;
}

void count_launches_for(const char* row) {
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  void* library = path != nullptr ? dlopen(path, RTLD_NOW | RTLD_NOLOAD) : nullptr;
  if (library == nullptr) return;
  if (auto* enter_row = reinterpret_cast<void (*)(const char*)>(dlsym(library, "gpuwork_count_row"))) enter_row(row);
  dlclose(library);
}

}  // namespace gpuwork
