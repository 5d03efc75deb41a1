#include "profiler/sampling/cuda/contexts.hpp"

#include "gpuwork/cuda.hpp"

namespace gpuwork {
namespace {

/// Through the runtime, so that nothing links the driver.
class DriverFunctions {
  // Later versions of some of these take other arguments.
  static constexpr unsigned kVersion = 12000;

  template <class... Arguments>
  class Function {
   public:
    explicit Function(const char* name) : name_(name) {
      check_cuda(cudaGetDriverEntryPointByVersion(name, &address_, kVersion, cudaEnableDefault), name);
      if (address_ == nullptr) throw CudaError(cudaErrorSymbolNotFound, name);
    }
    CUresult attempt(Arguments... arguments) const {
      return reinterpret_cast<CUresult (*)(Arguments...)>(address_)(arguments...);
    }
    // The two interfaces number their errors alike.
    void operator()(Arguments... arguments) const {
      check_cuda(static_cast<cudaError_t>(attempt(arguments...)), name_);
    }

   private:
    const char* name_;
    void* address_ = nullptr;
  };

 public:
  Function<CUcontext*> get_current{"cuCtxGetCurrent"};
  Function<CUcontext> set_current{"cuCtxSetCurrent"};
  Function<CUdevice*> current_device{"cuCtxGetDevice"};
  Function<CUdevice*, int> device_at{"cuDeviceGet"};
  Function<CUdevice, unsigned*, int*> primary_state{"cuDevicePrimaryCtxGetState"};
  Function<CUcontext*, CUdevice> retain_primary{"cuDevicePrimaryCtxRetain"};
  Function<CUdevice> release_primary{"cuDevicePrimaryCtxRelease"};
};

const DriverFunctions& driver() {
  static const DriverFunctions functions;
  return functions;
}

CUdevice device_handle(int ordinal) {
  CUdevice device = 0;
  driver().device_at(&device, ordinal);
  return device;
}

/// Null unless it is in use.
CUcontext active_primary(CUdevice device) {
  unsigned flags = 0;
  int active = 0;
  driver().primary_state(device, &flags, &active);
  CUcontext context = nullptr;
  if (active == 0) return context;
  driver().retain_primary(&context, device);
  driver().release_primary(device);
  return context;
}

}  // namespace

CUcontext current_context() {
  CUcontext context = nullptr;
  driver().get_current(&context);
  return context;
}

std::vector<GpuContext> live_contexts() {
  int count = 0;
  GPUWORK_CUDA(cudaGetDeviceCount(&count));
  CUcontext current = current_context();
  CUdevice of_current = 0;
  if (current != nullptr && driver().current_device.attempt(&of_current) != CUDA_SUCCESS) current = nullptr;
  std::vector<GpuContext> contexts;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const CUdevice device = device_handle(ordinal);
    CUcontext primary = active_primary(device);
    if (current != nullptr && device == of_current)
      contexts.insert(contexts.begin(), {ordinal, current, current == primary});
    if (primary != nullptr && primary != current) contexts.push_back({ordinal, primary, true});
  }
  return contexts;
}

GpuContext primary_context(int device) {
  GpuContext context{.device = device, .is_primary = true};
  driver().retain_primary(&context.handle, device_handle(device));
  return context;
}

ContextScope::ContextScope(CUcontext context) : before_(current_context()) {
  if (context != before_) driver().set_current(context);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has already found the functions.
ContextScope::~ContextScope() {
  CUcontext now = nullptr;
  driver().get_current.attempt(&now);
  if (now != before_) driver().set_current.attempt(before_);
}

}  // namespace gpuwork
