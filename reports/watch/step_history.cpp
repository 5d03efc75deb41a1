#include "reports/watch/step_history.hpp"

#include <algorithm>
#include <cmath>

#include "reports/base/error.hpp"
#include "reports/base/lists.hpp"
#include "reports/journal/loss.hpp"
#include "reports/measure/sampled_graphs.hpp"
#include "reports/model/append.hpp"
#include "reports/model/filter.hpp"
#include "reports/model/normalize.hpp"
#include "reports/model/table.hpp"
#include "reports/model/traced_stretches.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kRecentSteps = 1000, kStepsBeforeJudging = 20;
/// A slow step takes this many times as long as this share of the recent ones, so what recurs is not slow. It also
/// takes so much longer than their median, which is more than a scheduler's delay.
constexpr double kSlowFactor = 2, kUsualShare = 0.98, kLeastExcessNs = 10e6;
/// The most that tracing a graph's node has been seen to add, with room to spare.
constexpr Ns kPickedNodeNs = 5000;
/// Steps with this many times the operations, or as many times fewer, are those of another loop.
constexpr double kOtherLoopFactor = 1.5;
/// Before and after a slow step. With more operations, its report holds only it and a usual step beside it.
constexpr std::ptrdiff_t kSurroundingSteps = 3;
constexpr std::int64_t kMostSurroundingOperations = 50'000;
/// Enough to find the loop again.
constexpr std::ptrdiff_t kStepsReadAgain = 12;

std::vector<Step> steps_in(const Run& stretch, const AnalysisOptions& options) {
  try {
    return find_steps(stretch, options, WarmUp::kept).steps;
  } catch (const InputError&) {
    return {};  // The range that marks them has not come yet.
  }
}

Interval period_of(const std::vector<Step>& steps, std::ptrdiff_t i) {
  return {steps[i - 1].time.end, steps[i].time.end};
}

SlowStep surroundings_of(const std::vector<Step>& steps, std::ptrdiff_t slow, std::ptrdiff_t reach, double usual_ns) {
  const std::ptrdiff_t first = std::max<std::ptrdiff_t>(slow - reach, 1);
  const std::ptrdiff_t last = std::min(slow + reach, std::ssize(steps) - 1);
  SlowStep found{period_of(steps, slow), {}, hull(period_of(steps, first), period_of(steps, last))};
  const auto oddness = [&](Interval time) { return std::abs(static_cast<double>(time.length()) - usual_ns); };
  std::int64_t operations = 0;
  for (std::ptrdiff_t i = first; i <= last; ++i) {
    operations += std::ssize(steps[i].operations);
    if (i != slow && (found.usual == Interval() || oddness(period_of(steps, i)) < oddness(found.usual)))
      found.usual = period_of(steps, i);
  }
  return reach > 1 && operations > kMostSurroundingOperations ? surroundings_of(steps, slow, 1, usual_ns) : found;
}

}  // namespace

std::vector<SlowStep> StepHistory::add(const Run& stretch, const AnalysisOptions& options, bool is_last) {
  if (loss::has_holes(stretch.loss)) {
    needed_from_unix_ns_ = stretch.start_unix_ns.value_or(0) + end_of(stretch);
    return {};
  }
  const std::vector<Step> steps = steps_in(stretch, options);
  if (std::ssize(steps) < 3) return {};
  const double operations =
      median_of(transformed(steps, [](const Step& step) { return static_cast<double>(step.operations.size()); }));
  if (std::max(operations, usual_operations_) > kOtherLoopFactor * std::min(operations, usual_operations_)) {
    recent_.clear();
    usual_operations_ = operations;
  }
  const std::int64_t origin = stretch.start_unix_ns.value_or(0);
  const TimeSet traced = stretch.timeline.windows.empty() ? TimeSet({kAllTime}) : windows_of(stretch.timeline, 0);
  const std::ptrdiff_t end = std::ssize(steps) - (is_last ? 0 : kSurroundingSteps);
  std::vector<SlowStep> slow;
  for (std::ptrdiff_t i = 1; i < end; ++i) {
    const Interval time = period_of(steps, i);
    // Another stretch may begin its steps elsewhere in the loop.
    if (origin + time.start + time.length() / 2 < judged_until_unix_ns_) continue;
    judged_until_unix_ns_ = origin + time.end;
    if (traced.within(time) < time.length()) continue;
    const std::int64_t picked = count_picked_nodes(stretch.timeline, steps[i]);
    if (is_slow(time.length() - picked * kPickedNodeNs)) {
      slow.push_back(surroundings_of(steps, i, kSurroundingSteps, median_of(recent_ns())));
      ++totals_.slow_step_count;
    }
    if (picked == 0) remember(time.length());
  }
  needed_from_unix_ns_ =
      end > kStepsReadAgain ? origin + steps[end - kStepsReadAgain].time.start : needed_from_unix_ns_;
  return slow;
}

bool StepHistory::is_slow(Ns ns) {
  if (recent_.size() < kStepsBeforeJudging) {
    until_update_ = 0;
    return false;
  }
  if (until_update_-- == 0) {
    slow_from_ns_ = std::max(kSlowFactor * quantile(recent_ns(), kUsualShare), median_of(recent_ns()) + kLeastExcessNs);
    until_update_ = recent_.size() / 100;
  }
  return static_cast<double>(ns) > slow_from_ns_;
}

void StepHistory::remember(Ns ns) {
  if (recent_.size() == kRecentSteps) recent_.pop_front();
  recent_.push_back(static_cast<double>(ns));
  ++totals_.step_count;
  totals_.step_ns += ns;
}

Run report_of(Run stretch, const SlowStep& slow) {
  filter_run(stretch, {.from_ns = slow.surroundings.start, .to_ns = slow.surroundings.end});
  Timeline& timeline = stretch.timeline;
  if (timeline.windows.empty()) timeline.windows = {{0, slow.surroundings.start, slow.surroundings.end}};
  Interner names(timeline.names);
  for (const auto& [name, time] : {std::pair(kSlowStepRange, slow.time), {kUsualStepRange, slow.usual}}) {
    if (timeline.threads.empty() || time.length() == 0) continue;
    timeline.ranges.add({time.start, time.length(), names(std::string(name)), names(std::string(kWatchDomain)),
                         timeline.calls.size() > 0 ? timeline.calls.thread.front() : 0, RangeScope::process});
  }
  normalize(timeline);
  return stretch;
}

}  // namespace gpuwork
