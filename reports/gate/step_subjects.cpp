#include "reports/gate/step_subjects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/base/number_text.hpp"
#include "reports/explain/steps.hpp"
#include "reports/model/transfer_cost.hpp"

namespace gpuwork {
namespace {

constexpr const char* kStepSubject = "step";
constexpr const char* kSlowStepSubject = "step, 95th percentile";
constexpr double kStepsForPercentile = 20;

/// One value for each step so far.
struct StepValues {
  std::vector<double> values;

  void add(std::size_t step, std::int64_t value) {
    values.resize(step + 1);
    values[step] += static_cast<double>(value);
  }
  [[nodiscard]] Series over(std::size_t steps) const {
    std::vector<double> all = values;
    all.resize(steps);
    Series series = make_series(std::move(all));
    series.values = {};
    return series;
  }
};

/// What one subject did in the steps of one sample.
struct StepTally {
  struct OfWork {
    StepValues count, bytes, time;
  };
  std::map<std::string_view, StepValues> metrics;
  std::map<Index, OfWork> work;

  void add(const Timeline& timeline, std::size_t step, Index operation) {
    const Operations& operations = timeline.operations;
    OfWork& of_work = work[operations.work[operation]];
    of_work.count.add(step, 1);
    of_work.bytes.add(step, std::max<std::int64_t>(operations.bytes[operation], 0));
    of_work.time.add(step, operations.duration_ns[operation]);
    const std::string_view key = metric_of(timeline.work_of(operation));
    if (!key.empty()) metrics[key].add(step, operations.duration_ns[operation]);
  }

  /// What most steps do not have is left out.
  [[nodiscard]] BenchmarkSample median_step(const Timeline& timeline, std::size_t steps) const {
    BenchmarkSample sample;
    for (const auto& [key, values] : metrics) {
      if (Series series = values.over(steps); series.median > 0) sample.metrics.emplace(key, std::move(series));
    }
    for (const auto& [position, of_work] : work) {
      const std::int64_t count = std::llround(of_work.count.over(steps).median);
      if (count == 0) continue;
      sample.work.push_back(
          {timeline.works[position], count, std::llround(of_work.bytes.over(steps).median), of_work.time.over(steps)});
    }
    return sample;
  }
};

using StepTallies = std::map<std::pair<SubjectKind, std::string_view>, StepTally>;

void tally_step(const Timeline& timeline, const Steps& steps, const Step& step, std::size_t number,
                StepTallies& tallies) {
  StepTally& whole = tallies[{SubjectKind::total, kStepSubject}];
  whole.metrics[metric::kWall].add(number, step.time.length());
  std::vector<Index> names;
  for (const Index operation : step.operations) {
    whole.add(timeline, number, operation);
    const Work& work = timeline.work_of(operation);
    if (work.kind == WorkKind::kernel) tallies[{SubjectKind::kernel, work.name}].add(timeline, number, operation);
    names.clear();
    for (Index range = timeline.operations.range[operation]; range != kNone; range = timeline.ranges.parent[range]) {
      const Index name = timeline.ranges.name[range];
      if (marks_step(timeline.names[name], steps.range) || std::find(names.begin(), names.end(), name) != names.end())
        continue;
      names.push_back(name);
      tallies[{SubjectKind::range, timeline.names[name]}].add(timeline, number, operation);
    }
  }
}

Ns transfer_cost_in(const Step& step, const std::vector<Interval>& stretches) {
  std::vector<Interval> own;
  for (const Index operation : step.operations) {
    if (stretches[operation].length() > 0) own.push_back(stretches[operation]);
  }
  return covered_ns(std::move(own));
}

/// The steps of a sample's ranks are pooled. `total` lends its GPUs and its error.
std::vector<Subject> median_step_subjects(const Run& run, const Steps& steps, const Subject& total,
                                          bool with_percentile) {
  std::map<Index, std::vector<const Step*>> of_sample;
  for (const Step& step : steps.steps) of_sample[run.processes[step.process].sample].push_back(&step);
  const std::vector<Interval> stretches = transfer_stretches(run.timeline);
  std::map<std::pair<SubjectKind, std::string_view>, std::vector<BenchmarkSample>> samples;
  for (const auto& [index, own] : of_sample) {
    StepTallies tallies;
    StepTally& whole = tallies[{SubjectKind::total, kStepSubject}];
    for (std::size_t i = 0; i < own.size(); ++i) {
      tally_step(run.timeline, steps, *own[i], i, tallies);
      whole.metrics[metric::kTransferCost].add(i, transfer_cost_in(*own[i], stretches));
    }
    if (with_percentile) {
      const double slow = quantile(whole.metrics[metric::kWall].values, 0.95);
      samples[{SubjectKind::total, kSlowStepSubject}].push_back(
          {.sample = index, .metrics = {{metric::kWall, {.count = 1, .median = slow}}}});
    }
    for (const auto& [key, tally] : tallies) {
      BenchmarkSample sample = tally.median_step(run.timeline, own.size());
      sample.sample = index;
      sample.controls = run.samples[index].controls;
      if (!sample.metrics.empty()) samples[key].push_back(std::move(sample));
    }
  }
  std::vector<Subject> subjects;
  for (auto& [key, list] : samples) {
    Subject& subject = subjects.emplace_back();
    subject.kind = key.first;
    subject.name = subject.workload = key.second;
    subject.devices = total.devices;
    subject.gpu_model = total.gpu_model;
    subject.gpu_uuids = total.gpu_uuids;
    subject.rounding_ns = total.rounding_ns;
    subject.whole_kernel_ns = typical_ns(subjects.front(), metric::kKernel).value_or(0);
    subject.whole_span_ns = typical_ns(subjects.front(), metric::kWall).value_or(0);
    subject.samples = std::move(list);
  }
  return subjects;
}

/// Of one process, warm-up included.
double steps_in_a_process(const Steps& steps) {
  std::size_t processes = 1;
  for (std::size_t i = 1; i < steps.steps.size(); ++i)
    processes += steps.steps[i].process != steps.steps[i - 1].process ? 1 : 0;
  return static_cast<double>(std::ssize(steps.steps) + steps.left_out) / static_cast<double>(processes);
}

/// A loop that was found in the launches may be another loop on the other side: of layers, say, and not of steps.
bool are_the_same_loop(const Steps& base, const Steps& changed) {
  if (base.source != "sequence" && changed.source != "sequence") return true;
  const auto middle_size = [](const Steps& steps) { return steps.steps[steps.steps.size() / 2].operations.size(); };
  const auto [fewer, more] = std::minmax({middle_size(base), middle_size(changed)});
  return steps_in_a_process(base) == steps_in_a_process(changed) || 4 * more <= 5 * fewer;
}

}  // namespace

std::string compare_by_steps(const Run& base, const Run& changed, std::vector<Subject>& base_subjects,
                             std::vector<Subject>& new_subjects) {
  const auto recorded = [](const std::vector<Subject>& subjects) {
    return !subjects.empty() && subjects.front().recorded();
  };
  if (!recorded(base_subjects) || !recorded(new_subjects)) return "";
  const Steps base_steps = find_steps(base);
  const Steps new_steps = find_steps(changed);
  if (base_steps.steps.empty() || new_steps.steps.empty() || !are_the_same_loop(base_steps, new_steps)) return "";

  const double base_count = steps_in_a_process(base_steps);
  const double new_count = steps_in_a_process(new_steps);
  const bool only_steps = base_steps.source != "sequence" || new_steps.source != "sequence" || base_count != new_count;
  const auto extend = [&](const Run& run, const Steps& steps, std::vector<Subject>& subjects) {
    std::vector<Subject> per_step =
        median_step_subjects(run, steps, subjects.front(), std::min(base_count, new_count) >= kStepsForPercentile);
    if (only_steps && !per_step.empty()) {
      per_step.front().error = subjects.front().error;
      subjects.clear();
    }
    for (Subject& subject : per_step) {
      if (only_steps || subject.kind == SubjectKind::total) subjects.push_back(std::move(subject));
    }
  };
  extend(base, base_steps, base_subjects);
  extend(changed, new_steps, new_subjects);
  if (!only_steps) return "";
  return fmt::format(
      "Every row is of the median step; the runs have {} and {} steps. Warm-up and work outside the steps are not "
      "compared.",
      format_count(std::llround(base_count)), format_count(std::llround(new_count)));
}

}  // namespace gpuwork
