#include "reports/qualify/row_facts.hpp"

#include <fmt/core.h>

namespace gpuwork {
namespace {

template <class Value>
Value param_of_type(const Benchmark& benchmark, std::string_view name) {
  for (const Param& param : benchmark.params) {
    if (const auto* value = std::get_if<Value>(&param.value); value != nullptr && param.name == name) return *value;
  }
  return {};
}

}  // namespace

std::int64_t integer_param(const Benchmark& benchmark, std::string_view name) {
  return param_of_type<std::int64_t>(benchmark, name);
}

std::string word_param(const Benchmark& benchmark, std::string_view name) {
  return param_of_type<std::string>(benchmark, name);
}

std::optional<double> counter_in(const std::map<std::string, double>& counters, const std::string& name, double scale) {
  const auto found = counters.find(name);
  return found == counters.end() ? std::nullopt : std::optional(found->second * scale);
}

std::string gpu_location(const Device& device) {
  std::string place = device.pci_address;
  if (!device.host.empty()) place += (place.empty() ? "on " : " on ") + device.host;
  return place.empty() ? fmt::format("GPU {}", device.id) : fmt::format("GPU {} ({})", device.id, place);
}

}  // namespace gpuwork
