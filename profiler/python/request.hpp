// Reads the optional keys of a request.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "reports/formats/json/json_fwd.hpp"

namespace gpuwork::python {

template <class Value>
std::optional<Value> stated(const Json& request, const char* key) {
  const auto found = request.find(key);
  return found == request.end() || found->is_null() ? std::nullopt : std::optional(found->get<Value>());
}

}  // namespace gpuwork::python
