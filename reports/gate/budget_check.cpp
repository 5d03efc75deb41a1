#include "reports/gate/budget_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/nearest.hpp"
#include "reports/gate/row_patterns.hpp"

namespace gpuwork {
namespace {

bool is_of_budgets_kind(const Budget& budget, const Subject& subject) {
  const bool names_phases = budget.name.find(kPhaseInfix) != std::string::npos;
  return budget.kind ? budget.kind == subject.kind : names_phases || subject.kind != SubjectKind::phase;
}

void apply_budget(const Budget& budget, const std::vector<Subject>& subjects, BudgetCheck& check) {
  const BudgetUnit unit = budget_unit(budget.metric).value_or(BudgetUnit::number);
  std::vector<std::string> names;
  bool matched = false;
  for (const Subject& subject : subjects) {
    if (!is_of_budgets_kind(budget, subject)) continue;
    if (!name_matches(budget.name, names.emplace_back(subject.name))) continue;
    matched |= subject.failed();
    const std::optional<double> value = budgeted_value(subject, budget.metric);
    if (!value || subject.failed()) continue;
    const bool fails = (budget.min && *value < *budget.min) || (budget.max && *value > *budget.max);
    // A time of 0 is work that did not occur. A limit on it guards nothing, unless it forbids that work.
    if (unit == BudgetUnit::ns && *value == 0 && budget.max != 0.0 && !fails) continue;
    matched = true;
    check.rows.push_back({subject.name, subject.kind, budget.metric, unit, *value, budget.min, budget.max, fails});
  }
  if (matched) return;
  const std::string problem = fmt::format("{}: '{}' matches no row", budget.origin, budget.name);
  if (matches_any(budget.name, names)) throw InputError(problem + " that has " + budget.metric);
  throw InputError(problem + (budget.kind ? fmt::format(" of the kind {}", name_of(*budget.kind)) : "'s name") +
                   did_you_mean(nearest_pattern(budget.name, names)));
}

}  // namespace

std::int64_t BudgetCheck::broken() const {
  return std::count_if(rows.begin(), rows.end(), [](const BudgetRow& row) { return row.fails; });
}

ExitCode BudgetCheck::exit_code() const {
  if (broken() > 0 || !failures.empty()) return kExitFailed;
  return obstacles.empty() ? kExitOk : kExitCannotJudge;
}

BudgetCheck check_budgets(const Run& run, const std::vector<Budget>& budgets) {
  const std::vector<Subject> subjects = subjects_of(run);
  BudgetCheck check;
  for (const Budget& budget : budgets) apply_budget(budget, subjects, check);
  for (const Subject& subject : subjects) {
    if (subject.failed()) check.failures.push_back(subject.name + " " + failure_text(subject));
  }
  if (!run.complete()) check.obstacles.push_back("the run " + loss_text(run));
  return check;
}

}  // namespace gpuwork
