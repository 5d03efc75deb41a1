#include "reports/gate/budget.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <variant>

#include "reports/base/error.hpp"
#include "reports/base/quantity.hpp"
#include "reports/json/codec.hpp"

namespace gpuwork {
namespace {

/// A limit may precede the metric that gives its text a meaning.
struct WrittenLimit {
  std::variant<double, std::string> value;

  void read(JsonReader& json) {
    if (json.type() == JsonType::string) {
      value = std::string(json.string());
    } else {
      value = json.number();
    }
  }
};

double limit_from_text(std::string_view text, BudgetUnit unit) {
  double number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  const std::string_view suffix(rest, text.end());
  if (error == std::errc{} && suffix.empty()) return number;
  if (unit == BudgetUnit::ns) return static_cast<double>(parse_duration_ns(text));
  if (unit == BudgetUnit::share) {
    if (error == std::errc{} && (suffix == "%" || suffix == " %")) return number / 100;
    throw InputError(fmt::format("'{}' is not a share such as 0.3 or 30%", text));
  }
  const bool rate = unit == BudgetUnit::bytes_per_second || unit == BudgetUnit::number;
  if (rate && text.ends_with("/s")) text.remove_suffix(2);
  return static_cast<double>(parse_count(text));
}

std::optional<double> limit_value(const std::optional<WrittenLimit>& limit, BudgetUnit unit) {
  if (!limit) return std::nullopt;
  const auto* text = std::get_if<std::string>(&limit->value);
  const double value = text != nullptr ? limit_from_text(*text, unit) : std::get<double>(limit->value);
  if (!std::isfinite(value) || (value < 0 && unit != BudgetUnit::number)) {
    throw InputError(fmt::format("{} cannot be a limit", value));
  }
  if (unit == BudgetUnit::share && value > 1) {
    throw InputError(fmt::format("a share is at most 1; for percent write \"{}%\"", value));
  }
  return value;
}

Budget read_budget(JsonReader& json, std::vector<std::string>& warnings) {
  Budget budget;
  std::optional<WrittenLimit> min;
  std::optional<WrittenLimit> max;
  json.object([&](std::string_view key) {
    if (key == "name") return read_json(json, budget.name);
    if (key == "kind") return read_json(json, budget.kind);
    if (key == "metric") return read_json(json, budget.metric);
    if (key == "min") return read_json(json, min);
    if (key == "max") return read_json(json, max);
    if (key != "comment") warnings.push_back(fmt::format("{}: the key '{}' has no meaning", json.name(), key));
  });
  if (budget.name.empty()) json.fail(R"(a budget needs a "name", such as "*" or "total")");
  const auto unit = budget_unit(budget.metric);
  if (!unit) json.fail(fmt::format("the metric '{}' is none of {}", budget.metric, budget_quantities()));
  if (!min && !max) json.fail(R"(a budget needs a "min" or a "max")");
  try {
    budget.min = limit_value(min, *unit);
    budget.max = limit_value(max, *unit);
  } catch (const InputError& error) {
    json.fail(error.what());
  }
  if (budget.max && budget.min > budget.max) json.fail(R"("min" is above "max")");
  return budget;
}

}  // namespace

std::vector<Budget> read_budgets(JsonReader& json, std::vector<std::string>& warnings) {
  std::vector<Budget> budgets;
  json.object([&](std::string_view key) {
    if (key == "budgets") json.array([&] { budgets.push_back(read_budget(json, warnings)); });
  });
  json.finish();
  if (budgets.empty()) throw InputError(json.name() + R"(: there is no budget under "budgets")");
  return budgets;
}

}  // namespace gpuwork
