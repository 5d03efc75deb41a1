// The process's capture, for a measurement that is to leave nothing in the journal.
#pragma once

#include "profiler/capture/control.hpp"

namespace gpuwork::python {

class UnkeptCapture final : public CaptureControl {
 public:
  UnkeptCapture(CaptureControl& capture, bool may_lead) : capture_(capture), may_lead_(may_lead) {}

  const char* attach() noexcept override { return capture_.attach(); }
  bool serve_nvtx(const void* (*get_export_table)(std::uint32_t)) noexcept override {
    return capture_.serve_nvtx(get_export_table);
  }
  bool lead() noexcept override { return may_lead_ && capture_.lead(); }
  void begin_trace(KernelTracing kernels, journal::Sink& tap) noexcept override { capture_.begin_trace(kernels, tap); }
  void end_trace() noexcept override { capture_.end_trace(); }
  void keep(const journal::Record& /*record*/) noexcept override {}
  void save() noexcept override {}

 private:
  CaptureControl& capture_;
  bool may_lead_;
};

}  // namespace gpuwork::python
