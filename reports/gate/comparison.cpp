#include "reports/gate/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reports/base/nearest.hpp"
#include "reports/gate/compared_sides.hpp"
#include "reports/gate/comparison_rows.hpp"
#include "reports/gate/recording.hpp"
#include "reports/gate/row_patterns.hpp"
#include "reports/gate/step_measurements.hpp"

namespace gpuwork {
namespace {

bool is_accepted(const CompareOptions& options, const std::string& name) {
  return std::any_of(options.accepted.begin(), options.accepted.end(),
                     [&](const std::string& pattern) { return name_matches(pattern, name); });
}

void add_once(std::vector<std::string>& sentences, std::string sentence) {
  if (std::find(sentences.begin(), sentences.end(), sentence) == sentences.end()) {
    sentences.push_back(std::move(sentence));
  }
}

/// A benchmark that failed keeps a row, but its times mean nothing. Returns whether the pair is dealt with.
bool report_failure(const MeasurementPair& pair, const Run& changed, Comparison& comparison) {
  const bool base_failed = pair.base != nullptr && pair.base->failed();
  if (base_failed && pair.base->recorded()) comparison.obstacles.push_back("in the base run " + pair.base->error);
  if (pair.changed == nullptr || !pair.changed->failed()) return false;
  const Measurement& measurement = *pair.changed;
  if (measurement.recorded()) {
    comparison.failures.push_back("in the new run " + measurement.error);
    return false;
  }
  ComparedMetric& row = comparison.rows.emplace_back();
  row.name = measurement.name;
  row.base_name = pair.base != nullptr ? pair.base->name : "";
  row.metric = changed.source == "bench" ? metric::kWall : metric::kRealTime;
  row.note = failure_text(measurement);
  // Before version 1.8, an error was Google Benchmark's only way to skip a case.
  row.fails = !base_failed || changed.source != "google_benchmark";
  if (!row.fails)
    comparison.notes.push_back(fmt::format("{} failed on both sides: {}", measurement.name, measurement.error));
  return true;
}

void find_obstacles(const MeasurementPair& pair, const std::vector<ComparedMetric>& rows, const CompareOptions& options,
                    Comparison& comparison) {
  const Measurement& measurement = pair.latest();
  if (pair.base == nullptr || measurement.kind == MeasurementKind::phase) return;
  if (pair.changed != nullptr && known_to_differ(pair.base->gpu_model, measurement.gpu_model)) {
    add_once(comparison.obstacles,
             fmt::format("the GPU models differ: {} and {}", pair.base->gpu_model, measurement.gpu_model));
  }
  if (measurement.recorded() || is_accepted(options, measurement.name)) return;
  if (pair.changed != nullptr && measurement.skip_reason) {
    if (!rows.empty())
      comparison.notes.push_back(
          fmt::format("{} was skipped in the new run: {}.", measurement.name, *measurement.skip_reason));
    return;
  }
  const auto any_row = [&](auto&& condition) { return std::any_of(rows.begin(), rows.end(), condition); };
  if (pair.changed == nullptr || !any_row([](const ComparedMetric& row) { return row.new_ns.has_value(); })) {
    if (!rows.empty()) comparison.obstacles.push_back(measurement.name + " is missing from the new run");
  } else if (pair.base->failed()) {
    comparison.notes.push_back(fmt::format("{} has no base, where it {}", measurement.name, failure_text(*pair.base)));
  } else if (known_to_differ(pair.base->cache, measurement.cache)) {
    comparison.obstacles.push_back(fmt::format("{} ran with a {} cache, and now with a {} one", measurement.name,
                                               pair.base->cache, measurement.cache));
  } else if (any_row([](const ComparedMetric& row) { return row.base_ns && row.new_ns && !row.ratio; })) {
    comparison.obstacles.push_back(measurement.name + " has a time of 0, so there is no ratio");
  }
  if (pair.changed != nullptr && known_to_differ(pair.base->tracing, measurement.tracing)) {
    comparison.differences.push_back({"tracing of " + measurement.name, pair.base->tracing, measurement.tracing});
  }
}

bool breaks_gate(const ComparedMetric& row, const CompareOptions& options) {
  if (row.verdict == Verdict::slower) return row.cause != Cause::machine || options.fail_on_machine;
  return row.verdict == Verdict::unclear && options.fail_on_unclear;
}

/// A phase shares its benchmark's work, and a recorded program's total holds that of its ranges and kernels.
void add_exact_changes(const MeasurementPair& pair, const CompareOptions& options, Comparison& comparison) {
  const Measurement& measurement = pair.latest();
  if (pair.base == nullptr || pair.changed == nullptr || measurement.kind == MeasurementKind::phase) return;
  if (pair.base->skip_reason || measurement.skip_reason) return;
  if (measurement.kind == MeasurementKind::kernel || measurement.restates ||
      (!measurement.recorded() && pair.base->failed()))
    return;
  for (ExactChange& change : exact_changes(*pair.base, measurement)) {
    const bool accepted = is_accepted(options, measurement.name) || is_accepted(options, change.work.name);
    if (options.fail_on_exact && !accepted && measurement.kind != MeasurementKind::range) {
      comparison.failures.push_back(fmt::format("{}: {}: {}", measurement.name, change.work.name, change.text));
    }
    comparison.exact_changes.push_back(std::move(change));
  }
  const TransferShare share{measurement.name, transfer_share_of(*pair.base), transfer_share_of(measurement)};
  if (share.base > 0.0 || share.changed > 0.0) comparison.transfer_shares.push_back(share);
}

std::vector<std::size_t> shown_order(const std::vector<MeasurementPair>& pairs,
                                     const std::vector<std::vector<ComparedMetric>>& rows) {
  std::vector<std::pair<MeasurementKind, double>> keys(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (!pairs[i].latest().recorded()) continue;
    keys[i].first = pairs[i].latest().kind;
    if (keys[i].first == MeasurementKind::total) continue;
    for (const ComparedMetric& row : rows[i]) {
      keys[i].second = std::min(keys[i].second, -std::abs(row.new_ns.value_or(0) - row.base_ns.value_or(0)));
    }
  }
  std::vector<std::size_t> order(pairs.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
  return order;
}

void conclude(const Comparability& comparability, Comparison& comparison) {
  const auto any_row = [&](auto&& condition) {
    return std::any_of(comparison.rows.begin(), comparison.rows.end(), condition);
  };
  const auto any_kernel = [&](auto&& condition) {
    return any_row([&](const ComparedMetric& row) { return row.kind == MeasurementKind::kernel && condition(row); });
  };
  if (!any_row([](const ComparedMetric& row) { return row.base_ns && row.new_ns; })) {
    std::erase_if(comparison.obstacles, [](const std::string& text) { return text.ends_with("from the new run"); });
    comparison.obstacles.emplace_back("the runs have no row in common");
  } else if (any_kernel([](const ComparedMetric& row) { return row.base_ns.has_value(); }) &&
             !any_kernel([](const ComparedMetric& row) { return row.base_ns && row.new_ns; })) {
    comparison.obstacles.emplace_back("the runs have no kernel in common");
  }
  if (any_row([](const ComparedMetric& row) { return row.weak; })) {
    comparison.notes.emplace_back(
        "With one process a side the verdicts are weaker: their wide margins are assumed, not measured. "
        "Give 5 runs a side, as a folder or with --processes or --repeat.");
  }
  if (comparability.one_sampled_graphs)
    comparison.obstacles.emplace_back("only one side has --graphs sample, so only single kernels can be compared");
  if (comparability.other_tracer) {
    comparison.notes.emplace_back(
        "The sides were traced differently, so a small change in a host-bound time is unclear.");
  }
  if (any_row([](const ComparedMetric& row) { return row.needs_turns; })) {
    comparison.notes.emplace_back("Some changes may be drift of the machine. `gpuwork ab` rules that out.");
  }
}

TimeNames times_in(const std::vector<MeasurementPair>& pairs, const std::vector<std::vector<ComparedMetric>>& rows) {
  TimeNames times;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (rows[i].empty()) times.add(pairs[i].latest().name, "");
    for (const ComparedMetric& row : rows[i]) times.add(row.name, row.metric);
  }
  return times;
}

void note_idle_acceptances(const CompareOptions& options, std::vector<std::string> names, Comparison& comparison) {
  for (const ExactChange& change : comparison.exact_changes) names.push_back(change.work.name);
  std::vector<std::string> notes;
  for (const std::string& pattern : options.accepted) {
    if (matches_any(pattern, names)) continue;
    const auto nearest = nearest_pattern(pattern, names);
    notes.push_back(fmt::format("--accept '{}' matches no row{}", pattern, nearest ? did_you_mean(nearest) : "."));
  }
  comparison.notes.insert(comparison.notes.begin(), notes.begin(), notes.end());
}

void note_run_warnings(const Run& base, const Run& changed, Comparison& comparison) {
  const auto has = [](const Run& run, const std::string& warning) {
    return std::ranges::count(run.warnings, warning) > 0;
  };
  for (const std::string& warning : base.warnings) {
    comparison.notes.push_back((has(changed, warning) ? "Both sides: " : "Base: ") + warning);
  }
  for (const std::string& warning : changed.warnings) {
    if (!has(base, warning)) comparison.notes.push_back("New: " + warning);
  }
}

bool is_slower_program(const ComparedMetric& row) {
  return row.verdict == Verdict::slower && row.cause != Cause::machine && !row.set_up;
}

Slowdowns slowdowns_in(const std::vector<ComparedMetric>& rows) {
  Slowdowns slower;
  for (const ComparedMetric& row : rows) {
    if (!is_slower_program(row)) continue;
    if (row.kind == MeasurementKind::kernel) {
      slower.kernels.insert(row.name);
    } else {
      (is_host_time(row.metric) || row.metric == metric::kTransferCost ? slower.host_time : slower.gpu_time) = true;
    }
  }
  return slower;
}

/// Of a step, unless only the whole run is slower and no line of a step has grown.
LineChanges compare_lines(const Run& base, const Run& changed, const AnalysisOptions& options,
                          const MeasuredSides& sides, const std::vector<ComparedMetric>& rows) {
  const auto has_lines = [](const Run& run) { return run.benchmarks.empty() && run.timeline.stacks.size() > 0; };
  if (!has_lines(base) || !has_lines(changed) || sides.base.empty() || sides.changed.empty() ||
      known_to_differ(sides.base.front().gpu_model, sides.changed.front().gpu_model))
    return {};
  const auto is_slower = [&](std::string_view name) {
    return std::ranges::any_of(rows, [&](const ComparedMetric& row) {
      return row.kind == MeasurementKind::total && row.name == name && is_slower_program(row);
    });
  };
  const auto changes_in = [&](const Steps& base_steps, const Steps& new_steps) {
    return LineChanges{!new_steps.steps.empty(),
                       find_line_changes(program_lines(base, with_stored_defaults(options, base), base_steps),
                                         program_lines(changed, with_stored_defaults(options, changed), new_steps),
                                         slowdowns_in(rows))};
  };
  LineChanges changes = changes_in(sides.base_steps, sides.new_steps);
  const bool outside_steps = changes.per_step && changes.lines.empty() && is_slower(kTotalRow) &&
                             !is_slower(kStepRow) && !is_slower(kMeanStepRow);
  return outside_steps ? changes_in({}, {}) : changes;
}

ComparedSide side_of(const Run& run) {
  return {run.source, run.commit, run.start_unix_ns, std::ssize(run.repetitions)};
}

}  // namespace

Comparison compare_runs(const Run& base, const Run& changed, const CompareOptions& options) {
  const MeasuredSides sides = measure_sides(base, changed, options.analysis, options.per_step);
  const auto pairs = pair_measurements(sides.base, sides.changed, options.ignored_params);
  const Comparability comparability = comparability_of(base, changed);
  auto rows = judge_pairs(pairs, comparability, options.thresholds);
  const TimeNames times = times_in(pairs, rows);

  Comparison comparison{.base = side_of(base),
                        .changed = side_of(changed),
                        .in_turns = comparability.in_turns,
                        .differences = differences_between(base, changed, options.analysis),
                        .hardware = compare_hardware(base, changed),
                        .notes = check_thresholds(options.thresholds, times)};
  comparison.source_changes = find_source_changes(base, changed, find_launch_changes(pairs, rows), options.analysis);
  if (base.sampled_code.empty() != changed.sampled_code.empty())
    comparison.notes.emplace_back("Only one run has samples of --source, so no line of a kernel can be named.");
  std::ranges::copy(sides.notes, std::back_inserter(comparison.notes));
  if (!sides.obstacle.empty()) comparison.obstacles.push_back(sides.obstacle);
  if (!base.complete()) comparison.obstacles.push_back("the base run " + loss_text(base));
  if (!changed.complete()) comparison.obstacles.push_back("the new run " + loss_text(changed));
  for (const std::size_t i : shown_order(pairs, rows)) {
    if (report_failure(pairs[i], changed, comparison)) continue;
    if (comparability.one_sampled_graphs && pairs[i].latest().kind != MeasurementKind::kernel) continue;
    find_obstacles(pairs[i], rows[i], options, comparison);
    add_exact_changes(pairs[i], options, comparison);
    for (ComparedMetric& row : rows[i]) {
      const bool breaks = breaks_gate(row, options), accepted = is_accepted(options, row.name);
      if (breaks && pairs[i].latest().gated) {
        (accepted ? row.accepted : row.fails) = true;
      } else if (breaks && !accepted && row.name == kEqualStepsRow && !sides.unless_run_holds.empty()) {
        add_once(comparison.obstacles, sides.unless_run_holds);
      }
      comparison.rows.push_back(std::move(row));
    }
  }
  comparison.code = with_stored_defaults(options.analysis, changed).code;
  if (!comparability.one_sampled_graphs)
    comparison.line_changes = compare_lines(base, changed, options.analysis, sides, comparison.rows);
  note_idle_acceptances(options, times.names, comparison);
  conclude(comparability, comparison);
  note_run_warnings(base, changed, comparison);
  return comparison;
}

}  // namespace gpuwork
