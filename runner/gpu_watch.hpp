// Telemetry and health readings over a run, taken in a process of their own so that they cost the measured one nothing.
#pragma once

#include <optional>
#include <string>

#include "reports/model/run.hpp"
#include "runner/probe.hpp"

namespace gpuwork {

/// Make it after the Supervisor and before the first measured process.
class GpuWatch {
 public:
  explicit GpuWatch(bool enabled);

  /// Stops watching, and adds the readings of the run's GPUs to its timeline and its devices.
  void add_to(Run& run);

 private:
  std::optional<Probe> probe_;
};

/// `readings` is what `gpuwork-probe watch` printed.
void add_gpu_readings(const std::string& readings, Run& run);

}  // namespace gpuwork
