// NVML, loaded at run time. Only functions that read are called: gpuwork changes no setting of a GPU.
//
// Not every toolkit has nvml.h, so callers state the C types themselves. NVML's enumerations are passed as `int`.
#pragma once

#include <optional>
#include <string>

namespace gpuwork::nvml {

using Handle = struct OpaqueDevice*;

inline constexpr int kSuccess = 0;
inline constexpr int kInsufficientSize = 7;
inline constexpr int kFunctionNotFound = 13;

/// Null if NVML is missing, does not start, or is too old to have the function.
void* find_function(const char* name);

template <class... Arguments>
int call(const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(find_function(name));
  return function != nullptr ? function(arguments...) : kFunctionNotFound;
}

/// Calls a function whose last parameter receives the answer.
template <class Value = unsigned, class... Arguments>
std::optional<Value> query(const char* name, Arguments... arguments) {
  Value value{};
  return call(name, arguments..., &value) == kSuccess ? std::optional(value) : std::nullopt;
}

/// Calls a function whose last parameters are a buffer and its size. Empty if it fails.
template <class... Arguments>
std::string query_text(const char* name, Arguments... arguments) {
  constexpr unsigned kLongest = 96;
  std::string text(kLongest, '\0');
  if (call(name, arguments..., text.data(), kLongest) != kSuccess) return {};
  return text.substr(0, text.find('\0'));
}

/// The physical GPU with that UUID, or the one that holds the MIG instance with it.
std::optional<Handle> find_gpu(const std::string& uuid);

}  // namespace gpuwork::nvml
