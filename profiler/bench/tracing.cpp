#include "profiler/bench/tracing.hpp"

#include <cuda_runtime_api.h>

#include "reports/base/error.hpp"
#include "reports/model/document.hpp"

namespace gpuwork {

Tracing::Tracing() : capture_(gpuwork_capture_v1()), leads_(capture_ != nullptr && capture_->lead()) {
  if (capture_ == nullptr) throw std::bad_alloc();
}

void Tracing::start() {
  if (const char* failure = capture_->attach()) throw NoGpuError(failure);
}

Run Tracing::trace(TracingMode mode, Trace& records, const std::function<void()>& work) {
  capture_->begin_trace(mode == TracingMode::serial ? KernelTracing::serial : KernelTracing::concurrent, records);
  try {
    work();
  } catch (...) {
    cudaDeviceSynchronize();
    capture_->end_trace();
    throw;
  }
  capture_->end_trace();
  return records.finish();
}

void Tracing::write_document(const Run& document) { write(journal::Document{{encode_document(document)}}); }

}  // namespace gpuwork
