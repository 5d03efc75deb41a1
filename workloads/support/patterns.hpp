// Inputs as functions of the index, so that a check needs no copy of them, and the check itself.
#pragma once

#include <cmath>
#include <cstdint>
#include <gpuwork/measure.hpp>
#include <span>
#include <sstream>
#include <string_view>
#include <type_traits>

namespace gpuwork::workloads {

/// Every byte of an output before it is checked: -1 as an integer, NaN as a float. No right result looks like it.
inline constexpr int kPoison = 0xff;

/// The high bits depend on all 64 bits of the index, so an index that wraps at 2^32 reads a different value.
inline constexpr auto kWordA = [](std::int64_t i) { return static_cast<std::uint64_t>(i + 1) * 0x9e3779b97f4a7c15U; };
inline constexpr auto kWordB = [](std::int64_t i) { return static_cast<std::uint64_t>(i + 1) * 0xc2b2ae3d27d4eb4fU; };

/// A is 0 and B is 2 modulo 4, and both are below 2^30: they always differ, and no sum overflows or is the poison.
inline constexpr auto kIntA = [](std::int64_t i) { return static_cast<int>(kWordA(i) >> 36) * 4; };
inline constexpr auto kIntB = [](std::int64_t i) { return static_cast<int>(kWordB(i) >> 36) * 4 + 2; };
inline constexpr auto kIntSum = [](std::int64_t i) { return kIntA(i) + kIntB(i); };
inline constexpr auto kIntDifference = [](std::int64_t i) { return kIntA(i) - kIntB(i); };

/// A lies in [2, 3] and B in [4, 5], so that their product is not their sum.
inline constexpr auto kFloatA = [](std::int64_t i) { return 2 + static_cast<float>(kIntA(i)) * 0x1p-30F; };
inline constexpr auto kFloatB = [](std::int64_t i) { return 4 + static_cast<float>(kIntB(i)) * 0x1p-30F; };

/// `values` holds the elements from index `first` on.
template <class Value, class Pattern>
void fill_with(std::span<Value> values, Pattern pattern, std::int64_t first = 0) {
  for (std::int64_t i = 0; i < std::ssize(values); ++i) values[i] = pattern(first + i);
}

/// Integers and floats must be exact. Doubles come from sin and cos, whose last bits differ between libraries.
template <class Value>
bool matches(Value value, Value expected) {
  if constexpr (std::is_same_v<Value, double>) return std::abs(value - expected) <= 1e-14;
  return value == expected;
}

/// Returns true, or throws WrongResult with the first wrong element.
template <class Value, class Pattern>
bool check_values(std::string_view name, std::span<Value> values, Pattern expected, std::int64_t first = 0) {
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (matches<std::remove_const_t<Value>>(values[i], expected(first + i))) continue;
    std::ostringstream message;
    message.precision(17);
    message << name << '[' << first + i << "] is " << values[i] << ", not " << expected(first + i);
    throw WrongResult(message.str());
  }
  return true;
}

}  // namespace gpuwork::workloads
