#include "profiler/gbench/plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profiler/gbench/plan/product.hpp"
#include "profiler/sampling/values.hpp"
#include "reports/base/error.hpp"
#include "reports/base/join.hpp"
#include "reports/base/quantity.hpp"

namespace gpuwork {
namespace {

using Value = decltype(Param::value);

template <class Type>
const Type* find_param(const std::vector<Param>& params, std::string_view name) {
  const auto found = std::find_if(params.begin(), params.end(), [&](const Param& param) { return param.name == name; });
  return found == params.end() ? nullptr : std::get_if<Type>(&found->value);
}

/// The values of one parameter: those of `--set`, or else its own.
std::vector<Param> axis_of(const std::string& name, std::vector<Value> own, const BenchOptions& options) {
  if (const auto setting = options.settings.find(name); setting != options.settings.end() && !own.empty()) {
    const auto replace_by = [&](const auto& values) { own.assign(values.begin(), values.end()); };
    if (std::holds_alternative<std::string>(own.front())) {
      replace_by(split_at(setting->second, ','));
    } else {
      try {
        replace_by(parse_values(setting->second));
      } catch (const InputError& error) {
        throw InputError(fmt::format("--set {}: {}", name, error.what()));
      }
    }
  }
  std::vector<Param> axis;
  axis.reserve(own.size());
  for (Value& value : own) axis.push_back({name, std::move(value)});
  return axis;
}

std::vector<std::vector<Param>> parameter_sets(const Definition& definition, const BenchOptions& options) {
  std::vector<std::vector<Param>> sets;
  for (const auto& args : definition.args.empty() ? decltype(definition.args)(1) : definition.args) {
    std::vector<std::vector<Param>> axes;
    const auto add_axis = [&](const std::string& name, const auto& values) {
      axes.push_back(axis_of(name, {values.begin(), values.end()}, options));
    };
    for (const ChoiceAxis& choice : definition.choices) add_axis(choice.name, choice.values);
    for (std::size_t i = 0; i < args.size(); ++i) {
      add_axis(i < definition.arg_names.size() ? definition.arg_names[i] : "", std::array{args[i]});
    }
    for (const IntegerAxis& param : definition.params) add_axis(param.name, param.values);
    for (auto& set : combinations(axes)) {
      if (std::find(sets.begin(), sets.end(), set) == sets.end()) sets.push_back(std::move(set));
    }
  }
  return sets;
}

std::vector<PlannedRow> rows_of(const Definition& definition, const BenchOptions& options,
                                const std::vector<int>& devices) {
  const std::set<int> distinct(devices.begin(), devices.end());
  std::vector<PlannedRow> rows;
  const auto add = [&](std::vector<Param> params, std::vector<int> on) {
    rows.push_back({&definition, benchmark_name(definition.workload, params), std::move(params), std::move(on)});
  };
  for (const std::vector<Param>& params : parameter_sets(definition, options)) {
    if (definition.least_devices > 0) {
      if (std::ssize(devices) >= definition.least_devices) add(params, devices);
      continue;
    }
    for (const int device : distinct) {
      std::vector<Param> with_device = params;
      if (distinct.size() > 1) with_device.push_back({"device", std::int64_t{device}});
      add(std::move(with_device), {device});
    }
  }
  return rows;
}

std::function<bool(const PlannedRow&)> selector(const BenchOptions& options) {
  const bool requests = options.benchmark_filter || (!options.filter.empty() && !options.filter.starts_with('-'));
  return [requests, selects = name_filter(options.filter)](const PlannedRow& row) {
    return (requests || !row.definition->on_request) && selects(row.name);
  };
}

bool offers(const Definition& definition, const std::string& choice, const std::string& word) {
  return std::any_of(definition.choices.begin(), definition.choices.end(), [&](const ChoiceAxis& axis) {
    return axis.name == choice && std::count(axis.allowed.begin(), axis.allowed.end(), word) > 0;
  });
}

/// Registrations of one workload may divide a choice's words among them; `--set` then picks the one with the word.
bool belongs_to_sibling(const PlannedRow& row, const std::deque<Definition>& registered) {
  for (const ChoiceAxis& axis : row.definition->choices) {
    const std::string word = row.word(axis.name);
    const auto takes_it = [&](const Definition& other) {
      return other.workload == row.definition->workload && offers(other, axis.name, word);
    };
    if (!takes_it(*row.definition) && std::any_of(registered.begin(), registered.end(), takes_it)) return true;
  }
  return false;
}

void check_values(const PlannedRow& row) {
  const Definition& definition = *row.definition;
  for (const auto& [name, values, bounds] : definition.params) {
    const std::int64_t value = row.integer(name);
    if (value >= bounds.min && value <= bounds.max) continue;
    throw InputError(fmt::format("{} of {} must be {}, not {}", name, definition.workload,
                                 bounds.max == Bounds{}.max ? fmt::format("at least {}", bounds.min)
                                                            : fmt::format("from {} to {}", bounds.min, bounds.max),
                                 value));
  }
  for (const auto& [name, values, allowed] : definition.choices) {
    if (std::find(allowed.begin(), allowed.end(), row.word(name)) != allowed.end()) continue;
    throw InputError(fmt::format("{} of {} must be one of {}, not '{}'", name, definition.workload, join(allowed, ", "),
                                 row.word(name)));
  }
}

void check_settings_are_used(const std::vector<PlannedRow>& rows, const BenchOptions& options) {
  std::set<std::string> known;
  for (const PlannedRow& row : rows) {
    for (const Param& param : row.params) known.insert(param.name);
  }
  known.erase("");
  known.erase("device");
  for (const auto& [name, values] : options.settings) {
    if (known.contains(name)) continue;
    throw InputError(fmt::format("no selected benchmark has the parameter '{}'; they have {}", name,
                                 known.empty() ? "none" : join({known.begin(), known.end()}, ", ")));
  }
}

}  // namespace

std::int64_t PlannedRow::integer(std::string_view param) const {
  if (const auto* value = find_param<std::int64_t>(params, param)) return *value;
  throw InputError(fmt::format("{} has no integer parameter '{}'", name, param));
}

std::string PlannedRow::word(std::string_view param) const {
  if (const auto* value = find_param<std::string>(params, param)) return *value;
  throw InputError(fmt::format("{} has no choice '{}'", name, param));
}

std::vector<PlannedRow> plan_rows(const std::deque<Definition>& registered, const BenchOptions& options,
                                  const std::vector<int>& devices) {
  const auto selects = selector(options);
  std::vector<PlannedRow> rows;
  std::map<std::string, const Definition*> owners;
  for (const Definition& definition : registered) {
    for (PlannedRow& row : rows_of(definition, options, devices)) {
      if (!selects(row)) continue;
      if (belongs_to_sibling(row, registered)) continue;
      check_values(row);
      // Registrations that differ only in a parameter become one when it is set.
      if (owners.emplace(row.name, &definition).second) {
        rows.push_back(std::move(row));
      } else if (options.settings.empty()) {
        throw InputError(fmt::format("two benchmarks are named {}; give one a Name()", row.name));
      }
    }
  }
  if (rows.empty()) {
    throw InputError(options.filter.empty()
                         ? "the program has no benchmark to run; register one with GPUWORK_BENCHMARK"
                         : fmt::format("no benchmark matches '{}'; --list shows them", options.filter));
  }
  check_settings_are_used(rows, options);
  return rows;
}

SamplingLimits sampling_limits(const Definition& definition, const BenchOptions& options) {
  SamplingLimits limits = limits_of(options, definition.min_seconds, definition.max_seconds);
  limits.exact_count = definition.iterations;
  return limits;
}

void check_fits(const PlannedRow& row, const std::vector<Device>& gpus, std::int64_t host_bytes) {
  if (!row.definition->need) return;
  const MemoryNeed need = row.definition->need([&](std::string_view name) { return row.integer(name); });
  std::int64_t device_bytes = 0;
  for (const int device : std::set(row.devices.begin(), row.devices.end())) {
    device_bytes += gpus.at(device).find(attribute::kMemoryBytes).value_or(0);
  }
  const auto check = [&](double needed, std::int64_t there, const char* where) {
    if (there == 0 || needed <= static_cast<double>(there)) return;
    throw InputError(fmt::format("{} needs {:.4g} GB of {} memory and there are {}; choose a smaller size", row.name,
                                 needed / 1e9, where, format_bytes(there)));
  };
  check(need.device_bytes, device_bytes, "GPU");
  check(need.host_bytes, host_bytes, "host");
}

}  // namespace gpuwork
