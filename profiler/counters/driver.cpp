#include "profiler/counters/driver.hpp"

#include <array>
#include <stdexcept>

#include "profiler/base/cuda_text.hpp"
#include "profiler/base/driver_function.hpp"

namespace gpuwork::counters {
namespace {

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

std::vector<std::string> visible_gpu_uuids() {
  const auto check = [](const char* call, CUresult result) {
    if (result == CUDA_SUCCESS) return;
    throw std::runtime_error(call + (" failed with CUDA's error " + std::to_string(result)) + "; run `gpuwork doctor`");
  };
  if (GPUWORK_DRIVER(cuInit) == nullptr) throw std::runtime_error("no NVIDIA driver was found (libcuda.so.1)");
  check("cuInit", GPUWORK_DRIVER(cuInit)(0));
  int count = 0;
  check("cuDeviceGetCount", GPUWORK_DRIVER(cuDeviceGetCount)(&count));
  std::vector<std::string> uuids;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    CUuuid uuid{};
    check("cuDeviceGet", GPUWORK_DRIVER(cuDeviceGet)(&device, ordinal));
    check("cuDeviceGetUuid", GPUWORK_DRIVER(cuDeviceGetUuid_v2)(&uuid, device));
    uuids.push_back(uuid_text("GPU", uuid));
  }
  return uuids;
}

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
