// Checked CUDA calls, and move-only owners of CUDA handles.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "gpuwork/export.hpp"

/// Throws gpuwork::CudaError unless the call succeeds. Thrown in a benchmark, it fails that row alone.
#define GPUWORK_CUDA(call) ::gpuwork::check_cuda((call), #call)

namespace gpuwork {

class GPUWORK_API CudaError : public std::runtime_error {
 public:
  CudaError(cudaError_t status, const std::string& what)
      : std::runtime_error(what + ": " + cudaGetErrorString(status)), status_(status) {}
  [[nodiscard]] cudaError_t status() const { return status_; }

 private:
  cudaError_t status_;
};

inline void check_cuda(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Reported here, so the next launch must not find it.
  throw CudaError(status, what);
}

/// Ignores the status, because the context may be gone when a destructor runs.
template <auto release>
struct Release {
  template <class Handle>
  void operator()(Handle* handle) const noexcept {
    release(handle);
  }
};

using UniqueStream = std::unique_ptr<CUstream_st, Release<cudaStreamDestroy>>;
using UniqueEvent = std::unique_ptr<CUevent_st, Release<cudaEventDestroy>>;

/// A stream of the current device that does not wait for the default stream.
inline UniqueStream make_stream() {
  cudaStream_t stream = nullptr;
  GPUWORK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return UniqueStream(stream);
}

inline UniqueEvent make_event(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  GPUWORK_CUDA(cudaEventCreateWithFlags(&event, flags));
  return UniqueEvent(event);
}

}  // namespace gpuwork
