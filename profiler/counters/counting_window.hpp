// When the windows of `record` allow counting.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "profiler/capture/window.hpp"

namespace gpuwork::counters {

/// Its clock stands still while a launch is counted, which the timed run spent no time on.
class CountingWindow {
 public:
  CountingWindow(journal::CaptureSettings settings, std::function<bool()> range_is_open)
      : settings_(std::move(settings)), range_is_open_(std::move(range_is_open)) {}

  [[nodiscard]] bool is_open(std::int64_t now_unix_ns) const {
    return capture::clock_window(settings_, stopped_unix_ns_.value_or(now_unix_ns) - stood_ns_).open &&
           (!settings_.profiler_api || profiler_started_) && (settings_.range.empty() || range_is_open_());
  }

  void set_profiler_started(bool started) { profiler_started_ = started; }
  void stop_clock(std::int64_t now_unix_ns) { stopped_unix_ns_ = now_unix_ns; }
  void resume_clock(std::int64_t now_unix_ns) {
    stood_ns_ += now_unix_ns - std::exchange(stopped_unix_ns_, std::nullopt).value_or(now_unix_ns);
  }

 private:
  journal::CaptureSettings settings_;
  std::function<bool()> range_is_open_;
  bool profiler_started_ = false;
  std::optional<std::int64_t> stopped_unix_ns_;
  Ns stood_ns_ = 0;
};

}  // namespace gpuwork::counters
