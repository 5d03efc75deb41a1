// Says where in its code the host was, nanosecond by nanosecond.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "reports/explain/idle_causes.hpp"
#include "reports/measure/code_lines.hpp"

namespace gpuwork {

/// How a stretch of time is tied to a stack.
enum class Sighting : std::uint8_t {
  call,
  sample,
  next_call,  ///< It is only known which call came next.
  next_work,  ///< The work had been launched, and had not started yet.
};

/// The stack may be kNone.
using StackSink = std::function<void(Index stack, Ns ns, Sighting sighting)>;

/// Each `divide` function gives out exactly the length of the interval. PyTorch's autograd threads count as the thread
/// that calls `backward()`, and XLA's as Python's. The timeline and the causes must outlive this.
class HostStacks {
 public:
  HostStacks(const Timeline& of, const IdleCauses& idle_causes, const CodeBoundary& boundary);

  /// `gap` ends no later than `operation` starts.
  void divide_gap(Index operation, Interval gap, const StackSink& sink) const;
  /// What the thread of `call` did in a stretch that ends no later than the call.
  void divide_host(Index call, Interval time, const StackSink& sink) const;

  /// The run has no stacks, and nothing may be divided.
  [[nodiscard]] bool empty() const { return timeline.stacks.size() == 0; }

  const Timeline& timeline;
  const IdleCauses& causes;
  const CodeLines lines;

 private:
  [[nodiscard]] Index leading_thread(Index call) const;
  void divide_pause(Index thread, Interval time, Index next, const StackSink& sink) const;

  std::vector<Index> previous_;              ///< For each call, the last one before it on its thread with a stack.
  std::vector<std::vector<Index>> samples_;  ///< By thread.
  std::map<Index, Index> only_sampled_;      ///< By process, its one thread with samples, or none.
};

}  // namespace gpuwork
