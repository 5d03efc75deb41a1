// Says what held the GPU's next operation back, nanosecond by nanosecond.
#pragma once

#include <vector>

#include "reports/explain/event_waits.hpp"
#include "reports/explain/explanation.hpp"
#include "reports/model/call_kind.hpp"

namespace gpuwork {

/// A pause between two calls up to this long is part of launching; a longer one is the program's own work.
inline constexpr Ns kLaunchPauseNs = 200'000;

/// Serving a page fault takes up to about this long, before the migration begins.
inline constexpr Ns kPageFaultNs = 400'000;

/// Each `add` function adds exactly the length of the interval to `times`. The timeline must outlive this.
class IdleCauses {
 public:
  explicit IdleCauses(const Timeline& timeline);

  /// `gap` ends no later than `operation` starts.
  void add_before(Index operation, Interval gap, IdleTimes& times) const;
  /// What the thread of `call` did in a stretch of time.
  void add_host(Index call, Interval time, IdleTimes& times) const;

  /// The time in which the tracer reports that it was at work on the thread.
  [[nodiscard]] Ns tracing_within(Index thread, Interval time) const;

  [[nodiscard]] CallKind kind(Index call) const { return kinds_[timeline_.calls.name[call]]; }
  /// Whether it keeps the host until the GPU has done something: a wait, a blocking copy or a copy of pageable memory.
  [[nodiscard]] bool blocks(Index call) const {
    return is_host_wait(kind(call)) || kind(call) == CallKind::blocking_copy ||
           (is_copy_call(kind(call)) && stages_[call]);
  }
  /// The call itself, or the runtime's call that a driver's call was made in.
  [[nodiscard]] Index outermost(Index call) const;
  [[nodiscard]] const EventWaits& event_waits() const { return event_waits_; }

 private:
  struct ThreadOverheads {
    std::vector<Interval> loading, all;
  };

  void collect_overheads();
  [[nodiscard]] IdleCause cause_in(Index call) const;
  [[nodiscard]] IdleCause cause_of_delay(Index operation, Index call) const;
  void add_part(Index thread, Interval time, IdleCause cause, IdleTimes& times) const;

  const Timeline& timeline_;
  std::vector<CallKind> kinds_;
  EventWaits event_waits_;
  /// For each call, the last outermost call before it on its thread that launches, copies, waits, allocates or loads.
  std::vector<Index> previous_;
  std::vector<bool> launches_, first_launches_, stages_, reads_, after_host_function_;
  std::vector<ThreadOverheads> overheads_;
};

}  // namespace gpuwork
