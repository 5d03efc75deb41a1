// The readings of a GPU that change while it works.
#include "profiler/machine/gpu.hpp"
#include "profiler/machine/nvml.hpp"

namespace gpuwork {

Telemetry::Row read_gpu_state(const std::string& uuid) {
  constexpr int kSmClock = 1;
  constexpr int kMemoryClock = 2;
  constexpr int kDieSensor = 0;
  const auto gpu = nvml::find_gpu(uuid);
  if (!gpu) return {};
  const auto read = [&](const char* function, auto... selector) {
    const auto value = nvml::query(function, *gpu, selector...);
    return value ? static_cast<std::int32_t>(*value) : kNone;
  };
  const auto reasons = nvml::query<unsigned long long>("nvmlDeviceGetCurrentClocksEventReasons", *gpu);
  return {.sm_clock_mhz = read("nvmlDeviceGetClockInfo", kSmClock),
          .memory_clock_mhz = read("nvmlDeviceGetClockInfo", kMemoryClock),
          .power_mw = read("nvmlDeviceGetPowerUsage"),
          .temperature_c = read("nvmlDeviceGetTemperature", kDieSensor),
          .throttle_reasons = reasons ? static_cast<std::int64_t>(*reasons) : kNone};
}

}  // namespace gpuwork
