#include "profiler/counters/driver.hpp"

#include <dlfcn.h>

#include <array>

// A name may be cuda.h's macro for a versioned one, so it is expanded before it is quoted.
#define GPUWORK_QUOTED(text) #text
#define GPUWORK_DRIVER(function) reinterpret_cast<decltype(&(function))>(driver_function(GPUWORK_QUOTED(function)))

namespace gpuwork::counters {
namespace {

/// The driver has loaded this library, so it is there.
void* driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return dlsym(library, name);
}

// Each thread reads one 32-byte sector. In PTX, because this library may not bring a CUDA runtime into the program.
constexpr const char* kReadSectors = R"(
.version 6.3
.target sm_75
.address_size 64
.visible .entry read_sectors(.param .u64 start) {
  .reg .u32 block, size, thread, index, value;
  .reg .u64 base, address;
  ld.param.u64 base, [start];
  mov.u32 block, %ctaid.x;
  mov.u32 size, %ntid.x;
  mov.u32 thread, %tid.x;
  mad.lo.u32 index, block, size, thread;
  mad.wide.u32 address, index, 32, base;
  ld.volatile.global.u32 value, [address];
  ret;
}
)";

bool read_sectors_at(CUdeviceptr start, unsigned blocks, unsigned threads) {
  CUmodule module = nullptr;
  if (GPUWORK_DRIVER(cuModuleLoadData)(&module, kReadSectors) != CUDA_SUCCESS) return false;
  CUfunction kernel = nullptr;
  std::array<void*, 1> arguments{&start};
  const bool done = GPUWORK_DRIVER(cuModuleGetFunction)(&kernel, module, "read_sectors") == CUDA_SUCCESS &&
                    GPUWORK_DRIVER(cuLaunchKernel)(kernel, blocks, 1, 1, threads, 1, 1, 0, nullptr, arguments.data(),
                                                   nullptr) == CUDA_SUCCESS &&
                    wait_for_gpu();
  GPUWORK_DRIVER(cuModuleUnload)(module);
  return done;
}

}  // namespace

bool wait_for_gpu() { return GPUWORK_DRIVER(cuCtxSynchronize)() == CUDA_SUCCESS; }

bool clean_l2_cache() {
  constexpr unsigned kThreads = 256;
  constexpr std::size_t kBlockBytes = std::size_t{32} * kThreads;
  constexpr std::size_t kCacheSizes = 4;  // Replacement is not strictly by age.
  CUdevice device = 0;
  int l2_bytes = 0;
  if (GPUWORK_DRIVER(cuCtxGetDevice)(&device) != CUDA_SUCCESS) return false;
  GPUWORK_DRIVER(cuDeviceGetAttribute)(&l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device);
  const std::size_t blocks = kCacheSizes * l2_bytes / kBlockBytes;
  CUdeviceptr buffer = 0;
  if (GPUWORK_DRIVER(cuMemAlloc)(&buffer, blocks * kBlockBytes) != CUDA_SUCCESS) return false;
  const bool done = read_sectors_at(buffer, blocks, kThreads);
  GPUWORK_DRIVER(cuMemFree)(buffer);
  return done;
}

std::optional<std::int64_t> function_attribute(CUfunction function, CUfunction_attribute which) {
  static const auto of_function = GPUWORK_DRIVER(cuFuncGetAttribute);
  static const auto of_kernel = GPUWORK_DRIVER(cuKernelGetAttribute);
  int value = 0;
  if (of_function != nullptr && of_function(&value, which, function) == CUDA_SUCCESS) return value;
  CUdevice device = 0;
  if (of_kernel != nullptr && GPUWORK_DRIVER(cuCtxGetDevice)(&device) == CUDA_SUCCESS &&
      of_kernel(&value, which, reinterpret_cast<CUkernel>(function), device) == CUDA_SUCCESS) {
    return value;
  }
  return std::nullopt;
}

}  // namespace gpuwork::counters
