// The CUDA contexts of a program that chooses its GPUs itself, as a framework does.
#pragma once

#include <cuda.h>

#include <vector>

namespace gpuwork {

struct GpuContext {
  int device = 0;  ///< CUDA's index.
  CUcontext handle = nullptr;
  bool is_primary = false;
};

/// The calling thread's current context, and then every other primary context that is in use. It makes none.
std::vector<GpuContext> live_contexts();

/// Starts the primary context of a GPU, and makes nothing current.
GpuContext primary_context(int device);

CUcontext current_context();

/// Makes a context current for a scope. The earlier one comes back, also if the scope calls cudaSetDevice.
class ContextScope {
 public:
  explicit ContextScope(CUcontext context);
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

 private:
  CUcontext before_;
};

}  // namespace gpuwork
