// Fixed limits for a run, and the JSON file that holds them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/gate/subject.hpp"
#include "reports/json/reader.hpp"

namespace gpuwork {

enum class BudgetUnit : std::uint8_t { ns, count, bytes, bytes_per_second, share, number };

/// The unit of a quantity that can be budgeted; none for any other name.
std::optional<BudgetUnit> budget_unit(std::string_view quantity);

/// Work that did not occur has a count, size and time of 0, but no rate. None where the run does not say.
std::optional<double> budgeted_value(const Subject& subject, std::string_view quantity);

/// The names that `budget_unit` knows, for an error message.
std::string budget_quantities();

struct Budget {
  std::string name;  ///< A pattern.
  std::optional<SubjectKind> kind;
  std::string metric;
  std::optional<double> min, max;  ///< At least one.
};

/// `{"budgets": [{"name": "busy_wait/*", "metric": "kernel_ns", "max": "5.2ms"}]}`. Throws InputError.
/// Adds a warning for each unknown key of a budget, since it may be a misspelt limit.
std::vector<Budget> read_budgets(JsonReader& json, std::vector<std::string>& warnings);

}  // namespace gpuwork
