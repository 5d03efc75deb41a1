#include "workloads/support/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace gpuwork::workloads {
namespace {

/// In whole pages of its own, so that it can be registered. A large array asks for huge pages, as NumPy's do: in a
/// virtual machine the faults of small ones would take most of a row's time.
Allocation allocate_pageable(std::size_t bytes) {
  constexpr std::size_t kHugePage = 2 * kMi;
  const std::size_t page = bytes >= 2 * kHugePage ? kHugePage : sysconf(_SC_PAGESIZE);
  const std::size_t rounded = (bytes + page - 1) / page * page;
  Allocation memory(std::aligned_alloc(page, rounded), std::free);
  if (!memory) throw std::runtime_error("cannot allocate " + std::to_string(bytes) + " bytes of host memory");
  if (page == kHugePage) madvise(memory.get(), rounded, MADV_HUGEPAGE);
  return memory;
}

}  // namespace

Allocation allocate_host(std::size_t bytes, HostMemory memory) {
  if (memory == HostMemory::pinned) {
    void* pinned = nullptr;
    GPUWORK_CUDA(cudaHostAlloc(&pinned, bytes, cudaHostAllocPortable));
    return {pinned, [](void* address) { cudaFreeHost(address); }};
  }
  Allocation pageable = allocate_pageable(bytes);
  if (memory == HostMemory::pageable) return pageable;
  GPUWORK_CUDA(cudaHostRegister(pageable.get(), bytes, cudaHostRegisterPortable));
  return {pageable.release(), [](void* address) {
            cudaHostUnregister(address);
            std::free(address);
          }};
}

Allocation allocate_device(std::size_t bytes) {
  void* device = nullptr;
  GPUWORK_CUDA(cudaMalloc(&device, bytes));
  return {device, [](void* address) { cudaFree(address); }};
}

}  // namespace gpuwork::workloads
