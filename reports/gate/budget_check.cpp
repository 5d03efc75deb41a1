#include "reports/gate/budget_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/nearest.hpp"
#include "reports/gate/row_patterns.hpp"
#include "reports/measure/sampled_graphs.hpp"

namespace gpuwork {
namespace {

bool is_of_budgets_kind(const Budget& budget, const Measurement& measurement) {
  const bool names_phases = budget.name.find(kPhaseInfix) != std::string::npos;
  return budget.kind ? budget.kind == measurement.kind : names_phases || measurement.kind != MeasurementKind::phase;
}

void apply_budget(const Budget& budget, const std::vector<Measurement>& measurements, BudgetCheck& check) {
  const BudgetUnit unit = budget_unit(budget.metric).value_or(BudgetUnit::number);
  std::vector<std::string> names;
  bool matched = false;
  for (const Measurement& measurement : measurements) {
    if (!is_of_budgets_kind(budget, measurement)) continue;
    if (!name_matches(budget.name, names.emplace_back(measurement.name))) continue;
    matched |= measurement.failed();
    const std::optional<double> value = budgeted_value(measurement, budget.metric);
    if (!value || measurement.failed()) continue;
    const bool fails = (budget.min && *value < *budget.min) || (budget.max && *value > *budget.max);
    // A time of 0 is work that did not occur. A limit on it guards nothing, unless it forbids that work.
    if (unit == BudgetUnit::ns && *value == 0 && budget.max != 0.0 && !fails) continue;
    matched = true;
    check.rows.push_back(
        {measurement.name, measurement.kind, budget.metric, unit, *value, budget.min, budget.max, fails});
  }
  if (matched) return;
  const std::string problem = fmt::format("{}: '{}' matches no row", budget.origin, budget.name);
  if (matches_any(budget.name, names)) throw InputError(problem + " that has " + budget.metric);
  throw InputError(problem + (budget.kind ? fmt::format(" of the kind {}", name_of(*budget.kind)) : "'s name") +
                   did_you_mean(nearest_pattern(budget.name, names)));
}

}  // namespace

BudgetCheck check_budgets(const Run& run, const std::vector<Budget>& budgets, const AnalysisOptions& options) {
  const std::vector<Measurement> measurements = measurements_of(run, with_stored_defaults(options, run).filter);
  BudgetCheck check;
  for (const Budget& budget : budgets) apply_budget(budget, measurements, check);
  for (const Measurement& measurement : measurements) {
    if (measurement.failed()) check.failures.push_back(measurement.name + " " + failure_text(measurement));
  }
  const auto misses_nodes = [](const auto& row) {
    return row.kind != MeasurementKind::kernel && row.metric != metric::kKernel && row.metric != metric::kBusy &&
           !is_host_time(row.metric);
  };
  if (has_sampled_graphs(run.timeline) && std::ranges::any_of(check.rows, misses_nodes))
    check.obstacles.emplace_back("under --graphs sample, totals and ranges lack the counts and copies inside graphs");
  if (!run.complete()) check.obstacles.push_back("the run " + loss_text(run));
  return check;
}

}  // namespace gpuwork
