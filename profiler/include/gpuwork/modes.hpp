// The state of the cache and the kind of tracing that a benchmark asks for.
#pragma once

#include <cstdint>

namespace gpuwork {

/// `cold` evicts the L2 cache before every iteration.
enum class CacheMode : std::uint8_t { warm, cold };

/// `concurrent` adds a little to every block of a kernel; `serial` adds about 1.5 us to every kernel, runs kernels one
/// at a time and cannot see into graphs. `automatic` picks by the launch shapes alone, never by a measured time.
enum class TracingMode : std::uint8_t { automatic, concurrent, serial };

}  // namespace gpuwork
