// Decides when to sample one thread, and joins equal samples.
#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "profiler/stacks/stack_table.hpp"

namespace gpuwork::stacks {

/// A thread is sampled once it has been outside CUDA for a whole period, and less often the longer that lasts.
class HostSampler {
 public:
  /// Any stretch of a millisecond holds a whole period.
  static constexpr Ns kPeriodNs = 400'000;

  HostSampler(journal::Sink& sink, std::int64_t thread) : sink_(sink), open_{.thread = thread} {}

  /// `progress` changes with each call of the thread, and is odd inside one. `look` gives its stack, or none.
  void tick(std::int64_t now_ns, const std::atomic<std::uint64_t>& progress, const std::function<StackId()>& look);
  void end_stretch();

 private:
  void write_until(std::int64_t end_ns);

  journal::Sink& sink_;
  journal::HostSample open_;  // Its stack is none if there is no such sample.
  std::optional<std::uint64_t> progress_;
  std::int64_t quiet_since_ns_ = 0, looked_ns_ = 0, ticked_ns_ = 0;
};

}  // namespace gpuwork::stacks
