// What the rest of a process may ask of its one capture. Only plain data crosses this interface, and no exception:
// the capture's library has its own C++ runtime. A change to it needs a new number on the entry point.
#pragma once

#include <cstdint>

#include "reports/journal/records.hpp"

namespace gpuwork {

enum class KernelTracing : std::uint8_t { concurrent, serial };

class CaptureControl {
 public:
  /// Starts CUPTI, once. Returns null, or why it cannot trace.
  virtual const char* attach() noexcept = 0;
  virtual bool serve_nvtx(const void* (*get_export_table)(std::uint32_t)) noexcept = 0;

  /// A benchmark program asks to say when tracing is on; from then on only what it writes reaches the timeline. Under
  /// `gpuwork record` it is refused: tracing stays on and concurrent, and everything is kept.
  virtual bool lead() noexcept = 0;
  /// Turns tracing on, and gives `tap` every record until `end_trace`. The GPU must be idle.
  virtual void begin_trace(KernelTracing kernels, journal::Sink& tap) noexcept = 0;
  /// The GPU must be idle. When it returns, the tap has had all records, or a Loss.
  virtual void end_trace() noexcept = 0;

  /// Adds a record to the journal, if there is one.
  virtual void keep(const journal::Record& record) noexcept = 0;
  /// Returns when all that was kept is in the journal's file.
  virtual void save() noexcept = 0;

 protected:
  ~CaptureControl() = default;
};

}  // namespace gpuwork

/// Null only if memory ran out.
extern "C" gpuwork::CaptureControl* gpuwork_capture_v1() noexcept;
