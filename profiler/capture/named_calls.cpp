#include "profiler/capture/named_calls.hpp"

#include <dlfcn.h>

namespace gpuwork::capture {
namespace {

const char* counter_remedy(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_HARDWARE_BUSY:
      return "; another program holds the counters: stop it, or for DCGM run `dcgmi profile --pause`";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "; the hypervisor refuses: have profiling enabled for this virtual GPU";
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
      return "; counters cannot be read under confidential computing";
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
      return "; allow access to the counters in the NVIDIA Control Panel of Windows";
#if CUDA_VERSION >= 13000
    case CUPTI_ERROR_INVALID_CHIP_NAME:
      return "; this CUPTI does not know the GPU: set GPUWORK_CUPTI to a newer one";
#endif
    default:
      return "";
  }
}

}  // namespace

void call_by_name(const Cupti& cupti, const char* function, void* parameters) {
  auto* call = reinterpret_cast<CUptiResult (*)(void*)>(dlsym(cupti.library, function));
  if (call == nullptr) throw CuptiError(std::string("this CUPTI is too old: it has no ") + function);
  load_metrics_library(cupti);
  const CUptiResult result = call(parameters);
  try {
    check(cupti, result, function);
  } catch (const CuptiError& error) {
    throw CallError(error.what() + std::string(counter_remedy(result)), result);
  }
}

void unsubscribe(const Cupti& cupti, CUpti_SubscriberHandle subscriber) {
  if (auto* call = reinterpret_cast<decltype(&cuptiUnsubscribe)>(dlsym(cupti.library, "cuptiUnsubscribe")))
    call(subscriber);
}

}  // namespace gpuwork::capture
