// What a process that measures itself may ask beside CaptureControl, whose rules hold here too. Unlike one that is
// supervised, it shares CUPTI with other tools and may record many times.
#pragma once

#include <cstddef>

namespace gpuwork {

/// One thread at a time may call these. They concern the capture that `gpuwork_capture_v1` gives.
class CaptureLoans {
 public:
  /// Takes CUPTI, also after `give_back` or a refusal. Returns null, or why it cannot trace. `contexts` are the
  /// CUcontext handles that exist already.
  virtual const char* borrow(void* const* contexts, std::size_t count) noexcept = 0;
  /// Leaves CUPTI as another tool expects to find it. The GPUs must be idle.
  virtual void give_back() noexcept = 0;

  /// Until `end_journal`, the process has a new capture that writes to `folder`. The usual one must not hold CUPTI.
  /// `settings` is an encoded CaptureSettings. Returns false if memory ran out.
  virtual bool begin_journal(const char* folder, const char* settings) noexcept = 0;
  /// Completes the journal and gives CUPTI back.
  virtual void end_journal() noexcept = 0;

 protected:
  ~CaptureLoans() = default;
};

}  // namespace gpuwork

extern "C" gpuwork::CaptureLoans* gpuwork_capture_loans_v1() noexcept;
