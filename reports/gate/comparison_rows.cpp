#include "reports/gate/comparison_rows.hpp"

#include <algorithm>

#include "reports/base/lists.hpp"
#include "reports/gate/ratio.hpp"
#include "reports/gate/step_measurements.hpp"
#include "reports/measure/sampled_graphs.hpp"

namespace gpuwork {
namespace {

/// Concurrent tracing lengthens a kernel of many short blocks, and serial tracing adds a constant to a tiny one.
constexpr double kKernelTracingBias = 0.1;
constexpr double kKernelTracingBiasNs = 2000;
/// Tracers differ little in what they add to a copy, but one can double the time of a program that only launches.
constexpr double kCopyTracingBias = 0.25;
constexpr double kWallTracingBias = 1;

double tracer_bias_of(const MeasurementPair& pair, const Comparability& comparability, std::string_view metric,
                      const Readings& base) {
  const bool other_kind = known_to_differ(pair.base->tracing, pair.changed->tracing);
  if (metric == metric::kUntracedBatch || (!other_kind && !comparability.other_tracer)) return 0;
  if (metric == metric::kKernel && other_kind) {
    return kKernelTracingBias + kKernelTracingBiasNs * base.operations / mean_of(base.ns);
  }
  if (is_host_time(metric)) return kWallTracingBias;
  return base.bound == Bound::device ? 0 : kCopyTracingBias;
}

/// The untraced time stands in for the kernels' where these cannot be compared.
bool has_verdict(const MeasurementPair& pair, std::string_view metric) {
  if (metric != metric::kUntracedBatch) return true;
  return pair.base != nullptr && pair.changed != nullptr && known_to_differ(pair.base->tracing, pair.changed->tracing);
}

std::optional<double> central_ns(const Readings& readings) {
  if (!readings.present) return std::nullopt;
  return readings.ns.empty() ? 0 : geometric_mean_of(readings.ns);
}

/// For a time that is missing or 0 on a side, so that there is no ratio.
Judgement judge_without_ratio(const MetricPair& times) {
  Judgement judgement{.base_ns = central_ns(times.base),
                      .new_ns = central_ns(times.changed),
                      .base_runs = std::ssize(times.base.ns),
                      .new_runs = std::ssize(times.changed.ns)};
  if (!times.base.present) {
    judgement.verdict = Verdict::added;
  } else if (!times.changed.present) {
    judgement.verdict = Verdict::removed;
  } else {
    judgement.note = times.base.ns.empty() ? "the base time is 0" : "the new time is 0";
  }
  return judgement;
}

/// A benchmark's controls are left out when other threads of its process keep the host busy. That is no drift.
bool left_threads_running(const Measurement& base, const Measurement& changed) {
  const auto lacks_controls = [](const RepetitionFigures& repetition) { return repetition.controls->empty(); };
  return !changed.recorded() && !changed.tracing.empty() &&
         std::none_of(base.repetitions.begin(), base.repetitions.end(), lacks_controls) &&
         std::all_of(changed.repetitions.begin(), changed.repetitions.end(), lacks_controls);
}

struct PendingMetric {
  ComparedMetric row;
  MetricPair times;

  [[nodiscard]] bool has_ratio() const { return !times.base.ns.empty() && !times.changed.ns.empty(); }
};

std::vector<PendingMetric> pending_rows(const MeasurementPair& pair, const Comparability& comparability,
                                        const std::vector<ThresholdRule>& thresholds) {
  const Measurement& measurement = pair.latest();
  const auto usable = [](const Measurement* side) { return side != nullptr && (side->recorded() || !side->failed()); };
  const bool both = usable(pair.base) && usable(pair.changed);
  const auto changes = both ? exact_changes(*pair.base, *pair.changed) : std::vector<ExactChange>();
  std::vector<PendingMetric> rows;
  for (const std::string& metric : gated_metrics()) {
    if (!has_verdict(pair, metric)) continue;
    PendingMetric pending;
    auto& [row, times] = pending;
    if (usable(pair.base)) times.base = readings_of(*pair.base, metric);
    if (usable(pair.changed)) times.changed = readings_of(*pair.changed, metric);
    if (!times.base.present && !times.changed.present) continue;
    row.name = measurement.name;
    row.base_name = pair.base != nullptr ? pair.base->name : "";
    row.kind = measurement.kind;
    row.metric = metric;
    row.set_up = !measurement.in_iteration || (measurement.restates && measurement.name == kStartupRow);
    row.restates = measurement.restates;
    row.one_sided = pair.base == nullptr || pair.changed == nullptr;
    if (measurement.in_iteration) row.changes = changes_bearing_on(changes, metric);
    if (pending.has_ratio()) {
      prefer_means(times.base, times.changed);
      times.threshold = threshold_for(thresholds, measurement.name, metric);
      times.in_turns = comparability.in_turns;
      for (const Index round : times.base.repetitions)
        times.base_first.push_back(comparability.base_first.contains(round));
      times.other_machine = known_to_differ(pair.base->gpu_uuids, measurement.gpu_uuids);
      times.explained = !row.changes.empty();
      times.tracer_bias = tracer_bias_of(pair, comparability, metric, times.base);
      if (times.base.bound == Bound::host && left_threads_running(*pair.base, measurement)) {
        times.explained = true;
        row.changes.push_back({"", "the program's own threads now disturb the controls"});
      }
      if (pair.base->name != measurement.name) row.changes.push_back({"", parameter_changes(*pair.base, measurement)});
    }
    rows.push_back(std::move(pending));
  }
  return rows;
}

/// A wall time follows its parts: where one of them accounts for most of its change, they have the same cause.
const ComparedMetric* part_accounting_for(const MetricPair& whole, const std::vector<ComparedMetric>& parts) {
  const double change_ns = central_ns(whole.changed).value_or(0) - central_ns(whole.base).value_or(0);
  for (const ComparedMetric& part : parts) {
    const double part_ns = part.new_ns.value_or(0) - part.base_ns.value_or(0);
    const bool certain = part.cause || (!part.ratio && !part.changes.empty());
    if (certain && change_ns != 0 && part_ns / change_ns > 0.5) return &part;
  }
  return nullptr;
}

/// `earlier` are the measurement's rows so far, which include all parts of a wall time.
void judge_beside_parts(const MeasurementPair& pair, const std::vector<ComparedMetric>& earlier, double risk,
                        PendingMetric& pending) {
  auto& [row, times] = pending;
  const ComparedMetric* part = is_host_time(row.metric) ? part_accounting_for(times, earlier) : nullptr;
  if (part != nullptr && part->cause != Cause::machine) times.explained = true;
  static_cast<Judgement&>(row) = judge(times, risk);
  if (!row.moved()) return;
  if (row.metric == metric::kKernel) name_main_kernel(*pair.base, *pair.changed, row.changes);
  if (part == nullptr) return;
  if (row.changes.empty()) row.changes = part->changes;
  if (!times.explained) {
    row.cause = Cause::machine;
    row.note = part->note;
  }
}

/// A row's claim on its family's risk. There are many parts, and they must not widen the intervals of the wholes. A
/// recording has some twenty totals, of which the step's wall time is the answer.
double weight_of(const ComparedMetric& row) {
  const bool is_total = row.kind == MeasurementKind::total;
  if (is_total && row.metric == metric::kWall && (row.name == kStepRow || row.name == kMeanStepRow)) return 10;
  return row.kind == MeasurementKind::benchmark || (is_total && !row.set_up) ? 1 : 0.1;
}

void withdraw(ComparedMetric& row, const char* note) {
  row.verdict = Verdict::unclear;
  row.cause.reset();
  row.runs_needed.reset();
  row.needs_turns = false;
  row.note = note;
}

/// What no statistic can see: the two times are not of the same thing.
void apply_comparability(const MeasurementPair& pair, const Comparability& comparability, ComparedMetric& row) {
  if (known_to_differ(pair.base->cache, pair.changed->cache)) {
    withdraw(row, "one side ran with a cold cache, the other warm");
  } else if (known_to_differ(pair.base->gpu_model, pair.changed->gpu_model)) {
    if (!row.moved()) return;
    row.cause = Cause::machine;
    row.note = "another GPU model";
  } else if (pair.base->recorded() && row.moved()) {
    // Lost records, or a program that stopped early, make a sum too small.
    const bool short_side =
        row.verdict == Verdict::slower ? comparability.base_lost_records : comparability.new_lost_records;
    if (short_side) withdraw(row, "the shorter side is incomplete");
  }
}

std::string setting_of(const Run& run, const char* key) { return value_at(run.settings, key).value_or(""); }

bool cut_short(const Run& run) {
  return !run.complete() ||
         std::any_of(run.repetitions.begin(), run.repetitions.end(),
                     [](const Repetition& repetition) { return repetition.exit_status.value_or(0) != 0; });
}

}  // namespace

bool known_to_differ(const std::string& base, const std::string& changed) {
  return !base.empty() && !changed.empty() && base != changed;
}

Comparability comparability_of(const Run& base, const Run& changed) {
  const auto differs = [&](const char* key) {
    return known_to_differ(setting_of(base, key), setting_of(changed, key));
  };
  return {.in_turns = !setting_of(base, "turns").empty() && setting_of(base, "turns") == setting_of(changed, "turns"),
          .looks = parse_rounds(setting_of(changed, kLooksSetting)),
          .base_first = parse_rounds(setting_of(changed, kBaseFirstSetting)),
          .other_tracer = base.source != changed.source || differs("api") || differs("graphs"),
          .one_sampled_graphs = setting_of(base, "graphs") != setting_of(changed, "graphs") &&
                                (has_sampled_graphs(base.timeline) || has_sampled_graphs(changed.timeline)),
          .base_lost_records = cut_short(base),
          .new_lost_records = cut_short(changed)};
}

std::vector<std::vector<ComparedMetric>> judge_pairs(const std::vector<MeasurementPair>& pairs,
                                                     const Comparability& comparability,
                                                     const std::vector<ThresholdRule>& thresholds) {
  std::vector<std::vector<PendingMetric>> pending;
  double still_weight = 0;
  double drifting_weight = 0;
  for (const MeasurementPair& pair : pairs) {
    for (const PendingMetric& row : pending.emplace_back(pending_rows(pair, comparability, thresholds))) {
      if (row.has_ratio()) (holds_still(row.times) ? still_weight : drifting_weight) += weight_of(row.row);
    }
  }
  std::vector<std::vector<ComparedMetric>> judged(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    for (PendingMetric& next : pending[i]) {
      if (next.has_ratio()) {
        const double risk = share_of_risk(comparability.looks, std::ssize(next.times.changed.ns)) * kFamilyRisk *
                            weight_of(next.row) / (holds_still(next.times) ? still_weight : drifting_weight);
        judge_beside_parts(pairs[i], judged[i], risk, next);
        apply_comparability(pairs[i], comparability, next.row);
      } else {
        static_cast<Judgement&>(next.row) = judge_without_ratio(next.times);
      }
      judged[i].push_back(std::move(next.row));
    }
  }
  return judged;
}

}  // namespace gpuwork
