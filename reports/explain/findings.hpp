// Tries each rule's change in a replay, and keeps those that save enough.
#pragma once

#include <span>

#include "reports/explain/change.hpp"
#include "reports/explain/host_stacks.hpp"
#include "reports/explain/replay.hpp"
#include "reports/model/intervals.hpp"

namespace gpuwork {

/// A finding saves at least this much, and this share of the replayed time.
inline constexpr Ns kLeastSavingNs = 5'000;
inline constexpr double kLeastSavingShare = 0.02;

/// A part of a run as it is replayed without a change, against which changes are held.
class Baseline {
 public:
  /// The shares are of the replay's length and `more_ns`, which is negative where the replay holds start-up.
  /// No step holds the recorded time that is `left_out`.
  Baseline(const ReplayedPart& replayed, Ns more_ns, const TimeSet& left_out = {});

  [[nodiscard]] Ns whole_ns() const { return std::max<Ns>(schedule_.time.length() + more_ns_, 1); }
  /// The time of each step that has a step before it; empty if there is none.
  [[nodiscard]] std::vector<double> step_times() const { return step_times(schedule_); }
  [[nodiscard]] Saving saving_of(const Dependencies& changed) const;

  const ReplayedPart& part;

 private:
  [[nodiscard]] std::vector<Interval> step_periods(const auto& end_of_node) const;
  [[nodiscard]] std::vector<double> step_times(const Schedule& schedule) const;
  [[nodiscard]] Ns hidden_left_out_ns(const Schedule& schedule) const;

  Schedule schedule_;
  Ns more_ns_;
  /// For each node of the steps' process, its step; or for other work, the next step, counted down from kNone.
  std::vector<std::pair<Index, Index>> steps_of_nodes_;
  Index steps_ = 0;
  std::vector<Ns> left_out_ns_;  ///< Of each period.
};

/// Adds to the findings and hints, in no order. Without `untraced`, the floor applies to the traced savings.
void add_findings(const Baseline& traced, const Baseline* untraced, const HostStacks& stacks,
                  const std::string& benchmark, RunExplanation& explanation);

}  // namespace gpuwork
