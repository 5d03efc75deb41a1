#include "reports/gate/budget_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/gate/thresholds.hpp"

namespace gpuwork {
namespace {

bool budget_names(const Budget& budget, const Subject& subject) {
  const bool names_phases = budget.name.find(kPhaseInfix) != std::string::npos;
  const bool right_kind =
      budget.kind ? budget.kind == subject.kind : names_phases || subject.kind != SubjectKind::phase;
  return right_kind && name_matches(budget.name, subject.name);
}

void apply_budget(const Budget& budget, const std::vector<Subject>& subjects, BudgetCheck& check) {
  const BudgetUnit unit = budget_unit(budget.metric).value_or(BudgetUnit::number);
  bool named = false;
  bool matched = false;
  for (const Subject& subject : subjects) {
    if (!budget_names(budget, subject)) continue;
    named = true;
    matched |= subject.failed();
    const std::optional<double> value = budgeted_value(subject, budget.metric);
    if (!value || subject.failed()) continue;
    const bool fails = (budget.min && *value < *budget.min) || (budget.max && *value > *budget.max);
    // A time of 0 is work that did not occur. A limit on it guards nothing, unless it forbids that work.
    if (unit == BudgetUnit::ns && *value == 0 && budget.max != 0.0 && !fails) continue;
    matched = true;
    check.rows.push_back({subject.name, subject.kind, budget.metric, unit, *value, budget.min, budget.max, fails});
  }
  if (!named) throw InputError(fmt::format("the budget for '{}' matches no row's name", budget.name));
  if (!matched) {
    throw InputError(fmt::format("the budget for '{}' matches no row that has {}", budget.name, budget.metric));
  }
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
