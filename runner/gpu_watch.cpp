#include "runner/gpu_watch.hpp"

#include <algorithm>
#include <sstream>

namespace gpuwork {

GpuWatch::GpuWatch(bool enabled) {
  if (enabled) probe_.emplace("watch");
}

void GpuWatch::add_to(Run& run) {
  if (probe_ && !run.devices.empty()) add_gpu_readings(probe_->finish(std::chrono::seconds(10)), run);
  probe_.reset();
}

void add_gpu_readings(const std::string& readings, Run& run) {
  std::istringstream lines(readings);
  // A last line without its end was cut short.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    std::istringstream fields(line);
    std::string kind, uuid;
    fields >> kind >> uuid;
    const auto device = std::ranges::find(run.devices, uuid, &Device::uuid);
    if (device == run.devices.end()) continue;
    std::string key;
    std::int64_t value = 0;
    Telemetry::Row row{.device = static_cast<Index>(device - run.devices.begin())};
    if (kind == "fact" && fields >> key >> value) {
      device->attributes.emplace(key, value);
    } else if (kind == "state" && run.start_unix_ns &&
               fields >> value >> row.sm_clock_mhz >> row.memory_clock_mhz >> row.power_mw >> row.temperature_c >>
                   row.throttle_reasons) {
      row.time_ns = value - *run.start_unix_ns;
      // The wall clock can step back.
      const std::vector<Ns>& times = run.timeline.telemetry.time_ns;
      if (row.time_ns >= (times.empty() ? 0 : times.back())) run.timeline.telemetry.add(row);
    }
  }
}

}  // namespace gpuwork
