// The decisions of the sampling loop: when to stop, and how to trace.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "profiler/capture/control.hpp"
#include "reports/model/timeline.hpp"

namespace gpuwork {

struct SamplingLimits {
  Ns min_time_ns = 0;
  Ns max_time_ns = 150'000'000;  ///< Wall time, with set-up and bookkeeping, however short an iteration is.
  std::optional<std::int64_t> exact_count;
  /// Batches are then short, and several, so that both sides of `ab` meet the machine in the same states.
  bool in_turns = false;
};

/// Why sampling stops after these values ("tight", "time" or "count"), or null to go on. It is tight when the 95%
/// interval of the median is within 0.25%, or within the timer's step. In turns, 1% is enough for an
/// iteration that `copies` to or from the host: its processes differ by more, so time is better spent on more of them.
const char* stop_reason(const SamplingLimits& limits, const std::vector<double>& values, Ns elapsed_ns,
                        bool copies = false);

/// Whether more samples may still be taken for the sake of the other side of `ab`.
bool can_go_on(const char* reason);

/// What one iteration launches, as far as the decisions go. No time enters it.
struct IterationShape {
  std::int64_t kernels = 0, other_operations = 0;
  double blocks = 0;
  bool one_stream = true, has_graph = false, is_staged = false;
  std::int64_t upload_bytes = 0, download_bytes = 0;  ///< Of the largest copy each way.

  [[nodiscard]] std::int64_t largest_transfer() const { return std::max(upload_bytes, download_bytes); }
};
IterationShape shape_of(const Timeline& timeline, std::span<const Index> operations);

/// Of `ab`. The host's speed changes from one turn to the next, so an iteration whose copies it stages needs more.
int least_turns(const IterationShape& shape);

/// How many iterations to trace before looking at the values again.
std::int64_t batch_size(const SamplingLimits& limits, std::int64_t done, Ns iteration_ns, Ns elapsed_ns,
                        const IterationShape& shape = {});

/// Concurrent tracing adds about 0.04 ns to a kernel for each block, and serial tracing about 1.5 us, so serial is
/// truer above some 32,768 blocks. It would change the program if streams overlap, and cannot see into graphs.
KernelTracing pick_tracing(const IterationShape& shape);

}  // namespace gpuwork
