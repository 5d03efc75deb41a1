// A stand-in for libcuda.so.1, as far as the pass that counts and the live counters call it.
#include <cstdlib>

#include "tests/profiler/capture/stand_in/stand_in.hpp"

// NOLINTBEGIN(readability-named-parameter,readability-inconsistent-declaration-parameter-name): CUDA's declarations.
#pragma GCC visibility push(default)
extern "C" {

CUresult cuMemAlloc(CUdeviceptr*, std::size_t) {
  return std::getenv("STAND_IN_MEMORY_IS_FULL") != nullptr ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  *function = reinterpret_cast<CUfunction>(const_cast<char*>(name));
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        CUstream, void**, void**) {
  gpuwork::stand_in::launch_through_driver(reinterpret_cast<const char*>(function), 0);
  return CUDA_SUCCESS;
}

// Any handle but null is a CUkernel, with 24 registers.
CUresult cuFuncGetAttribute(int*, CUfunction_attribute, CUfunction function) {
  return function == nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute which, CUkernel, CUdevice) {
  *value = which == CU_FUNC_ATTRIBUTE_NUM_REGS ? 24 : 0;
  return CUDA_SUCCESS;
}

// It shows the fourth and then the third of NVML's GPUs.
CUresult cuDeviceGetCount(int* count) {
  *count = std::getenv("STAND_IN_HIDES_GPU") != nullptr ? 1 : 2;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  *uuid = {{device == 0 ? '\xa3' : '\xa2'}};
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuCtxGetDevice(CUdevice*) { return CUDA_SUCCESS; }
CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }
CUresult cuDeviceGetAttribute(int*, CUdevice_attribute, CUdevice) { return CUDA_SUCCESS; }
CUresult cuMemFree(CUdeviceptr) { return CUDA_SUCCESS; }
CUresult cuModuleLoadData(CUmodule*, const void*) { return CUDA_SUCCESS; }
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
}
#pragma GCC visibility pop
// NOLINTEND(readability-named-parameter,readability-inconsistent-declaration-parameter-name)
