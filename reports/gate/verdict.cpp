#include "reports/gate/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/gate/control_shift.hpp"
#include "reports/stats/ratio.hpp"

namespace gpuwork {
namespace {

constexpr double kDeviceThreshold = 0.01;
constexpr double kHostThreshold = 0.05;
/// How far a host-bound time may drift unseen when there are neither controls nor turns.
constexpr double kLeastHostDrift = 0.15;
constexpr double kHostDrift = 0.25;
/// A time of unknown kind holds still up to this noise. Beyond it, it may drift by a multiple of the excess.
constexpr double kStillNoise = 0.005;
constexpr double kDriftPerNoise = 12;
/// A time may feel the machine this many times as strongly as a small control does: a pinned copy, or any other
/// host-bound time. On another machine the caches and the memory differ too.
constexpr double kCloseLeverage = 1.25;
constexpr double kLooseLeverage = 1.5;
constexpr double kOtherMachineLeverage = 4;
/// By how much two machines of one model may differ in what no control shows.
constexpr double kOtherGpuDrift = 0.04;
constexpr double kOtherHostDrift = 1;
/// Half widths that are assumed for one process a side.
constexpr double kLoneDeviceMargin = 0.04;
constexpr double kLoneHostMargin = 0.15;
constexpr double kLoneThresholdPerMargin = 1.5;
constexpr double kWidestThreshold = 0.3;
constexpr std::int64_t kUsualRuns = 5;

/// What a trial's numbers say before any rule is applied. `step`, `hiccup` and `spread` are fractions of
/// the time, and the rest are logarithms.
struct Evidence {
  std::vector<double> base, changed;
  Bound bound = Bound::unknown;
  double step = 0, hiccup = 0;
  Shift shift;
  std::optional<double> spread;
};

Evidence evidence_of(const Trial& trial) {
  Evidence evidence{.base = logs_of(trial.base.ns),
                    .changed = logs_of(trial.changed.ns),
                    .bound = std::max(trial.base.bound, trial.changed.bound),
                    .spread = std::max(trial.base.spread, trial.changed.spread)};
  evidence.step = trial.base.step_ns / geometric_mean_of(trial.base.ns);
  evidence.hiccup = trial.base.hiccup_ns / geometric_mean_of(trial.base.ns);
  // Quartiles that lie a few of the timer's steps apart show the timer, not a restless host.
  if (evidence.spread) evidence.spread = std::max(*evidence.spread - 2 * evidence.step, 0.0);
  // Rounding to the step is uniform, and independent from one operation to the next.
  const double rounding = std::pow(std::log1p(evidence.step), 2) / 12 / trial.base.operations;
  const bool paired = trial.in_turns && evidence.bound == Bound::host && trial.base.samples == trial.changed.samples;
  evidence.shift = (paired ? paired_shift : independent_shift)(evidence.base, evidence.changed, rounding);
  return evidence;
}

/// The fraction by which the time may move between two runs with no change to the program.
double unseen_drift(const Evidence& evidence) {
  if (evidence.bound == Bound::device) return 0;
  double noise = std::sqrt(std::max(variance_of(evidence.base), variance_of(evidence.changed)));
  // Two processes can agree by chance, so the noise within them has a say.
  if (evidence.shift.freedom < 3) noise = std::max(noise, evidence.spread.value_or(0));
  const double least = evidence.bound == Bound::host ? kLeastHostDrift : 0;
  return std::clamp(kDriftPerNoise * (noise - kStillNoise - evidence.step), least, kHostDrift);
}

double lone_margin(const Evidence& evidence) {
  double margin = kLoneDeviceMargin;
  if (evidence.bound != Bound::device) {
    if (evidence.bound == Bound::host || !evidence.spread) margin = kLoneHostMargin;
    margin = std::clamp(kDriftPerNoise * evidence.spread.value_or(0), margin, kHostDrift);
  }
  return margin + evidence.step + evidence.hiccup;
}

double default_threshold(const Evidence& evidence) {
  if (evidence.shift.freedom == 0) return std::min(kLoneThresholdPerMargin * lone_margin(evidence), kWidestThreshold);
  return std::clamp(unseen_drift(evidence), kDeviceThreshold, kHostThreshold);
}

/// Student's interval is vast for two or three processes. More processes must never say less than one, so it is cut
/// to what the most distant pair of them would give.
std::array<double, 2> log_interval(const Evidence& evidence, double risk) {
  const auto [base_least, base_most] = std::minmax_element(evidence.base.begin(), evidence.base.end());
  const auto [new_least, new_most] = std::minmax_element(evidence.changed.begin(), evidence.changed.end());
  const double margin = std::log1p(lone_margin(evidence));
  const double half_width = evidence.shift.half_width(risk);
  return {std::max(evidence.shift.mean - half_width, *new_least - *base_most - margin),
          std::min(evidence.shift.mean + half_width, *new_most - *base_least + margin)};
}

/// A change whose whole interval is beyond the threshold, with the sign taken out.
struct Excess {
  double direction, size, least, threshold;
};

void doubt(Judgement& judgement, std::string note) {
  judgement.verdict = Verdict::unclear;
  judgement.note = std::move(note);
}

double control_leverage(const Trial& trial, const Evidence& evidence) {
  if (evidence.bound != Bound::host || trial.explained) return 1;
  if (trial.base.likeness == Readings::Likeness::close) return kCloseLeverage;
  return trial.other_machine ? kOtherMachineLeverage : kLooseLeverage;
}

/// What the machine may have added without the controls showing it.
double hidden_drift(const Trial& trial, const Evidence& evidence, bool controlled) {
  if (trial.explained) return 0;
  if (evidence.bound == Bound::device) return trial.other_machine ? kOtherGpuDrift : 0;
  if (evidence.bound == Bound::unknown) return unseen_drift(evidence);
  if (controlled) return trial.other_machine && trial.base.likeness != Readings::Likeness::close ? kHostDrift : 0;
  return (trial.other_machine ? kOtherHostDrift : unseen_drift(evidence)) + evidence.hiccup;
}

/// Names the cause of a change, or withdraws the verdict where something else than the program may account for it.
void attribute_change(const Trial& trial, const Evidence& evidence, const Excess& excess, Judgement& judgement) {
  if (excess.least <= std::log1p(trial.tracer_bias)) return doubt(judgement, "the tracers differ");
  if (trial.in_turns) {
    judgement.cause = Cause::program;
    return;
  }
  const auto control = furthest_control(trial.base, trial.changed, excess.direction);
  const bool controlled = control && trial.base.likeness != Readings::Likeness::remote;
  const double moved = control ? std::max(excess.direction * control->shift.mean, 0.0) : 0;
  const double shared = control_leverage(trial, evidence) * moved;
  if (excess.least - shared > std::max(excess.threshold, std::log1p(hidden_drift(trial, evidence, controlled)))) {
    if (controlled || trial.explained) judgement.cause = Cause::program;
    return;
  }
  const bool control_moved = control && moved > excess.threshold / 2;
  if (control_moved) {
    judgement.note = fmt::format("control {} {:+.1f}%", control->name, 100 * std::expm1(control->shift.mean));
  }
  if (control_moved && excess.size - shared <= excess.threshold) {
    judgement.cause = Cause::machine;
    return;
  }
  const char* suspect = trial.other_machine ? "may be the other machine" : "may be drift of the machine";
  doubt(judgement, control_moved ? fmt::format("{} ({})", suspect, judgement.note) : suspect);
  judgement.needs_turns = true;
}

}  // namespace

bool holds_still(const Trial& trial) { return unseen_drift(evidence_of(trial)) == 0; }

Judgement judge(const Trial& trial, double risk) {
  const Evidence evidence = evidence_of(trial);
  const Shift& shift = evidence.shift;
  const auto [low, high] = log_interval(evidence, risk);
  const double threshold = std::max(trial.threshold.value_or(default_threshold(evidence)), evidence.step);
  Judgement judgement{.base_ns = geometric_mean_of(trial.base.ns),
                      .new_ns = geometric_mean_of(trial.changed.ns),
                      .base_runs = std::ssize(evidence.base),
                      .new_runs = std::ssize(evidence.changed),
                      .ratio = geometric_mean_of(trial.changed.ns) / geometric_mean_of(trial.base.ns),
                      .interval = std::array{std::exp(low), std::exp(high)},
                      .threshold = threshold,
                      .weak = shift.freedom == 0};
  const double limit = std::log1p(threshold);
  if (low > limit) {
    judgement.verdict = Verdict::slower;
    attribute_change(trial, evidence, {1, shift.mean, low, limit}, judgement);
  } else if (high < -limit) {
    judgement.verdict = Verdict::faster;
    attribute_change(trial, evidence, {-1, -shift.mean, -high, limit}, judgement);
  } else if (low >= -limit && high <= limit) {
    judgement.verdict = Verdict::same;
  }
  // A doubt that turns do not remove is the tracers', and no number of runs settles that.
  if (judgement.verdict == Verdict::unclear && (judgement.note.empty() || judgement.needs_turns)) {
    const std::int64_t have = std::min(judgement.base_runs, judgement.new_runs);
    judgement.runs_needed =
        judgement.weak ? kUsualRuns
                       : std::max(runs_for_half_width(shift.noise, std::abs(std::abs(shift.mean) - limit), risk),
                                  judgement.needs_turns ? kUsualRuns : have + 1);
  }
  return judgement;
}

}  // namespace gpuwork
