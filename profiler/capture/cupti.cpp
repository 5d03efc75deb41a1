#include "profiler/capture/cupti.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <vector>

namespace gpuwork::capture {
namespace {

constexpr int kCudaMajor = CUDA_VERSION / 1000;

std::vector<std::string> library_candidates() {
  if (const char* chosen = std::getenv("GPUWORK_CUPTI")) return {chosen};
  const std::string name = "libcupti.so." + std::to_string(kCudaMajor);
  const std::string versioned_root = "/usr/local/cuda-" + std::to_string(kCudaMajor);
  std::vector<std::string> paths{name};
  for (const char* root : std::initializer_list<const char*>{std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
                                                             "/usr/local/cuda", versioned_root.c_str()}) {
    if (root == nullptr) continue;
    for (const char* folder : {"/extras/CUPTI/lib64/", "/lib64/", "/lib/"}) paths.push_back(root + (folder + name));
  }
  paths.push_back(GPUWORK_CUPTI_FOLDER "/" + name);
  return paths;
}

void* open_library() {
  std::string first_error;
  for (const std::string& path : library_candidates()) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
    if (first_error.empty()) first_error = dlerror();
  }
  throw CuptiError("CUPTI was not found (" + first_error + "); install the CUDA " + std::to_string(kCudaMajor) +
                   " toolkit, or set CUDA_HOME to it or GPUWORK_CUPTI to the library");
}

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

const char* remedy_for(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_NOT_INITIALIZED:
    case CUPTI_ERROR_INVALID_DEVICE:
    case CUPTI_ERROR_NOT_COMPATIBLE:
      return "; this CUPTI may not fit the driver or the GPU: update the driver, or build with a toolkit that fits it";
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "; run as root, or load the driver with NVreg_RestrictProfilingToAdminUsers=0";
    default:
      return "";
  }
}

}  // namespace

Cupti load_cupti() {
  Cupti cupti{.library = open_library()};
#define GPUWORK_CUPTI_BIND(name) bind_function(cupti.library, cupti.name, "cupti" #name);
  GPUWORK_CUPTI_FUNCTIONS(GPUWORK_CUPTI_BIND)
#undef GPUWORK_CUPTI_BIND
  // Within a major version records only gain fields, and those read here are all in 12.9 and 13.0.
  const std::uint32_t version = loaded_version(cupti);
  if (version / 10000 != CUPTI_API_VERSION / 10000 || (version < 10000 && version < CUPTI_API_VERSION)) {
    throw CuptiError("CUPTI " + version_text(version) + " does not fit this gpuwork, which was built for " +
                     version_text(CUPTI_API_VERSION) + "; build gpuwork with that toolkit, or set GPUWORK_CUPTI");
  }
#if CUPTI_API_VERSION >= 130000
  bind_function(cupti.library, cupti.Subscribe_v2, "cuptiSubscribe_v2");
#endif
  return cupti;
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
