#include "reports/gate/line_work.hpp"

#include "reports/explain/line_totals.hpp"
#include "reports/gate/measurement_list.hpp"

namespace gpuwork {
namespace {

LineScope scope_of_steps(const Run& run, const Steps& steps) {
  if (steps.steps.empty()) return {};
  std::vector<bool> held(run.timeline.operations.size());
  std::vector<std::vector<Interval>> times(run.processes.size());
  for (const Step& step : steps.steps) {
    for (const Index operation : step.operations) held[operation] = true;
    times[step.process].push_back(step.time);
  }
  return {[held = std::move(held)](Index operation) { return held[operation]; }, {times.begin(), times.end()}};
}

/// For each repetition that counts, what its totals are divided by.
std::map<Index, double> units_of_repetitions(const Run& run, const Steps& steps) {
  std::map<Index, double> units;
  for (const Step& step : steps.steps) ++units[run.processes[step.process].repetition];
  const std::vector<bool> unfinished = unfinished_repetitions(run);
  for (Index repetition = 0; steps.steps.empty() && repetition < std::ssize(unfinished); ++repetition) {
    if (!unfinished[repetition]) units[repetition] = 1;
  }
  return units;
}

void add_line_figures(const LineTotals& totals, double units, LineFigures& figures) {
  for (const auto& [work, sum] : totals.by_work) figures.operation_count += static_cast<double>(sum.count) / units;
  figures.gpu_ns += static_cast<double>(totals.gpu_ns()) / units;
  figures.wait_count += static_cast<double>(totals.wait_count) / units;
  figures.wait_ns += static_cast<double>(totals.wait_ns) / units;
  figures.idle_ns += static_cast<double>(totals.idle_ns) / units;
}

void add_to_mean(const Timeline& timeline, const LineTotals& totals, double units, LineWork& line) {
  add_line_figures(totals, units, line.mean);
  for (const auto& [position, sum] : totals.by_work) {
    const Work& work = timeline.works[position];
    NamedWork& named = line.works[work.name];
    named.count += static_cast<double>(sum.count) / units;
    named.ns += static_cast<double>(sum.ns) / units;
    if (work.shape) line.grids.insert(work.shape->grid);
  }
}

}  // namespace

ProgramLines program_lines(const Run& run, const AnalysisOptions& options, const Steps& steps) {
  const Meter meter(run, {.work_keys = work_positions(run.timeline)});
  const IdleCauses causes(run.timeline);
  const HostStacks stacks(run.timeline, causes, options.code);
  LineScope scope = scope_of_steps(run, steps);
  scope.with_idle_time = options.filter.kernels.empty();
  const std::vector<TotalsByLine> measured = measure_lines(meter, stacks, scope);
  const std::map<Index, double> units = units_of_repetitions(run, steps);

  ProgramLines program{.all = {.repetitions = std::vector<LineFigures>(units.size())}};
  std::map<Index, LineWork> lines;
  for (std::size_t position = 0; const auto& [repetition, count] : units) {
    for (const auto& [line, totals] : measured[repetition]) {
      for (LineWork* sum : {&lines[line], &program.all}) {
        sum->repetitions.resize(units.size());
        add_line_figures(totals, count, sum->repetitions[position]);
        add_to_mean(run.timeline, totals, count * static_cast<double>(units.size()), *sum);
      }
    }
    ++position;
  }
  lines.erase(kNone);
  for (auto& [line, work] : lines) program.lines.emplace_back(std::move(work)).where = stacks.lines.all()[line];
  return program;
}

}  // namespace gpuwork
