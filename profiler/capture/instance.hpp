// The one Capture of this process, across fork and exit.
#pragma once

#include "profiler/capture/capture.hpp"
#include "profiler/capture/loans.hpp"

namespace gpuwork::capture {

/// Made on first use, from the environment, and never destroyed: other threads may outlive exit's handlers. A forked
/// child gets a new one, and leaves its parent's file and locks alone. Null if it cannot be made.
Capture* instance() noexcept;

CaptureLoans& loans() noexcept;

}  // namespace gpuwork::capture
