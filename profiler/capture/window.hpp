// When the clock allows tracing.
#pragma once

#include <cstdint>

#include "reports/journal/settings.hpp"

namespace gpuwork::capture {

struct ClockWindow {
  bool open = true;
  std::int64_t changes_unix_ns = INT64_MAX;
};

inline ClockWindow clock_window(const journal::CaptureSettings& settings, std::int64_t now_unix_ns) {
  if (now_unix_ns < settings.opens_unix_ns) return {false, settings.opens_unix_ns};
  if (settings.duration_ns == 0) return {};
  const Ns elapsed = now_unix_ns - settings.opens_unix_ns;
  const std::int64_t opened = now_unix_ns - (settings.period_ns > 0 ? elapsed % settings.period_ns : elapsed);
  if (now_unix_ns < opened + settings.duration_ns) return {true, opened + settings.duration_ns};
  return {false, settings.period_ns > 0 ? opened + settings.period_ns : INT64_MAX};
}

}  // namespace gpuwork::capture
