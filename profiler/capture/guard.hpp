// Keeps the recorder's faults away from the program.
#pragma once

#include <atomic>
#include <cerrno>
#include <cstdint>

namespace gpuwork::capture {

/// Exceptions that `guarded` has swallowed. The capture reports them as loss.
inline std::atomic<std::int64_t> swallowed_faults{0};

/// Runs the body of a function that foreign code calls. It also leaves the caller's errno as it was.
void guarded(auto&& body) noexcept {
  const int caller_errno = errno;
  try {
    body();
  } catch (...) {
    ++swallowed_faults;
  }
  errno = caller_errno;
}

}  // namespace gpuwork::capture
