// The entry points of the injected library. Nothing may be thrown across them.
#include "profiler/capture/instance.hpp"
#include "profiler/capture/payload_calls.hpp"

// A benchmark program links this library, and may be given another copy of it by injection. The dynamic linker binds
// both copies' calls of gpuwork_capture_v1 to the first, so one process has one capture.
extern "C" {

[[gnu::visibility("default")]] gpuwork::CaptureControl* gpuwork_capture_v1() noexcept {
  return gpuwork::capture::instance();
}

[[gnu::visibility("default")]] gpuwork::CaptureLoans* gpuwork_capture_loans_v1() noexcept {
  return &gpuwork::capture::loans();
}

/// The CUDA driver calls this inside cuInit. It must succeed, or the program's own cuInit could fail.
[[gnu::visibility("default")]] int InitializeInjection() {
  if (gpuwork::CaptureControl* capture = gpuwork_capture_v1()) capture->attach();
  return 1;
}

/// Every library that has its own copy of NVTX calls this before its first annotation.
[[gnu::visibility("default")]] int InitializeInjectionNvtx2(const void* (*get_export_table)(std::uint32_t)) {
  gpuwork::CaptureControl* capture = gpuwork_capture_v1();
  gpuwork::capture::payload::note_nvtx_copy(get_export_table);
  return capture != nullptr && capture->serve_nvtx(get_export_table) ? 1 : 0;
}

/// And this before it first uses each of NVTX's extensions.
[[gnu::visibility("default")]] int InitializeInjectionNvtxExtension(const gpuwork::capture::payload::Module* module) {
  gpuwork::CaptureControl* capture = gpuwork_capture_v1();
  if (capture == nullptr || module == nullptr) return 0;
  gpuwork::capture::payload::install(*module, *capture);
  return 1;
}
}
