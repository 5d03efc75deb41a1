// What lasts from one call of the library to the next.
#pragma once

#include <condition_variable>
#include <mutex>

#include "profiler/rows/row_controls.hpp"
#include "profiler/rows/session.hpp"

namespace gpuwork::python {

class Measurement;

struct ProcessState {
  /// Made on first use, and never destroyed. Throws InputError for a supervisor's flag that Python cannot follow.
  static ProcessState& get();

  /// Starts the driver. Throws NoGpuError, which a supervisor learns of too.
  void open_gpus();
  /// Tells the supervisor that this is a benchmark program. Until then, `ab` records it as any other.
  void begin_rows();
  /// With the capture that the process has now.
  [[nodiscard]] Session session(CaptureControl* capture = gpuwork_capture_v1()) const;
  /// Whether a command records the process as a whole, and not as a benchmark program.
  [[nodiscard]] bool is_recorded() const;
  /// Waits for the work of every context that is in use.
  void wait_for_gpus() const;

  const BenchOptions options = options_from_environment();
  const bool has_supervisor;  ///< One of gpuwork's commands has started the process, and CUPTI is never given back.
  const journal::Time start = journal::now();

  /// Guards all that follows, and the use of the capture. It is not held while Python's code runs.
  std::mutex mutex;
  std::condition_variable measurement_ended;
  std::vector<Measurement*> measurements;  ///< Those under way, the innermost last.
  std::optional<journal::Time> recording_start;
  std::vector<Device> gpus;  ///< By CUDA's index.
  RowControls controls;
  bool has_rows = false;
  std::map<std::string, int> uses_of_name;
};

}  // namespace gpuwork::python
