#include "profiler/capture/cupti.hpp"

#include <dlfcn.h>

#include <cstdint>

#include "profiler/capture/cupti_search.hpp"

namespace gpuwork::capture {
namespace {

/// What CUPTI 12.9.0 calls itself.
constexpr std::uint32_t kOldestVersion = 27;
constexpr std::uint32_t kNewestMajor = CUDA_VERSION < 13000 ? 13 : CUDA_VERSION / 1000;

template <class Function>
void bind_function(void* library, Function& function, const char* name) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr) throw CuptiError(std::string("this CUPTI is too old: it has no ") + name);
}

/// From CUDA 13 on, the number is xxyyzz; before, it counted releases.
std::string version_text(std::uint32_t version) {
  if (version < 10000) return "API " + std::to_string(version);
  return std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100) + "." +
         std::to_string(version % 100);
}

std::uint32_t loaded_version(const Cupti& cupti) {
  std::uint32_t version = 0;
  cupti.GetVersion(&version);
  return version;
}

std::string path_of(const Cupti& cupti) {
  Dl_info file{};
  dladdr(reinterpret_cast<void*>(cupti.GetVersion), &file);
  return file.dli_fname != nullptr ? file.dli_fname : "the library";
}

const char* remedy_for(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_NOT_INITIALIZED:
    case CUPTI_ERROR_INVALID_DEVICE:
    case CUPTI_ERROR_NOT_COMPATIBLE:
      return "; this CUPTI may not fit the driver or the GPU: update the driver, or set GPUWORK_CUPTI to one that does";
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "; run as root, or load the driver with NVreg_RestrictProfilingToAdminUsers=0";
    default:
      return "";
  }
}

// The headers of 12.9 and 13.0 agree in every field, constant and callback id that gpuwork uses, and those up
// to 13.5 only add to them. So one build serves both.
void check_version(const Cupti& cupti) {
  const std::uint32_t version = loaded_version(cupti);
  if (version >= kOldestVersion && version / 10000 <= kNewestMajor) return;
  const std::string path = path_of(cupti);
  if (version < kOldestVersion) {
    throw CuptiError(path + " is a CUPTI older than 12.9 (" + version_text(version) +
                     "); if it came with PyTorch or JAX, run `pip install 'nvidia-cuda-cupti-cu12>=12.9'`, or else "
                     "set GPUWORK_CUPTI to a newer library");
  }
  throw CuptiError("CUPTI " + version_text(version) + " does not fit this gpuwork, which reads 12.9 to " +
                   std::to_string(kNewestMajor) + "; update gpuwork, or set GPUWORK_CUPTI to another library than " +
                   path);
}

Cupti bind_library(void* library) {
  Cupti cupti{.library = library};
  bind_function(library, cupti.GetVersion, "cuptiGetVersion");
  check_version(cupti);
#define GPUWORK_CUPTI_BIND(name) bind_function(library, cupti.name, "cupti" #name);
  GPUWORK_CUPTI_FUNCTIONS(GPUWORK_CUPTI_BIND)
#undef GPUWORK_CUPTI_BIND
#if CUPTI_API_VERSION >= 130000
  if (!is_of_cuda_12(cupti)) bind_function(library, cupti.Subscribe_v2, "cuptiSubscribe_v2");
#endif
  return cupti;
}

Cupti load_first(bool skip_cuda_12) {
  std::string first_error, first_refusal;
  for (const std::string& path : cupti_candidates()) {
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      if (first_error.empty()) first_error = dlerror();
      continue;
    }
    try {
      const Cupti cupti = bind_library(library);
      if (!skip_cuda_12 || !is_of_cuda_12(cupti)) return cupti;
    } catch (const CuptiError& error) {
      if (first_refusal.empty()) first_refusal = error.what();
      dlclose(library);
    }
  }
  if (!first_refusal.empty()) throw CuptiError(first_refusal);
  throw CuptiError("CUPTI was not found (" + first_error +
                   "); run `pip install nvidia-cuda-cupti` (for CUDA 12, nvidia-cuda-cupti-cu12), or set CUDA_HOME to "
                   "a CUDA toolkit or GPUWORK_CUPTI to the library");
}

}  // namespace

Cupti load_cupti() { return load_first(false); }

Cupti load_cupti_for_counters() {
  try {
    return load_first(true);
  } catch (const CuptiError&) {
    return load_first(false);
  }
}

bool is_of_cuda_12(const Cupti& cupti) { return loaded_version(cupti) < 130000; }

void load_metrics_library(const Cupti& cupti) {
  [[maybe_unused]] static void* const library = [&] {
    const std::string path = path_of(cupti);
    return dlopen((path.substr(0, path.rfind('/') + 1) + "libnvperf_host.so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  }();
}

std::string cupti_version(const Cupti& cupti) { return version_text(loaded_version(cupti)); }

void check(const Cupti& cupti, CUptiResult result, const char* call) {
  if (result == CUPTI_SUCCESS) return;
  const char* name = "an unknown error";
  cupti.GetResultString(result, &name);
  throw CuptiError(std::string(call) + " failed with " + name + " (" + std::to_string(result) + ") in CUPTI " +
                   cupti_version(cupti) + remedy_for(result));
}

}  // namespace gpuwork::capture
