#include "reports/base/quantity.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "reports/base/error.hpp"

namespace gpuwork {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

/// A long double holds every 64-bit integer exactly.
std::optional<long double> parse_scaled(std::string text, std::span<const Unit> units) {
  std::erase_if(text, [](char c) { return c == '_' || c == ' '; });
  long double value = 0;
  const auto [suffix, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{}) return std::nullopt;
  for (const Unit& unit : units) {
    if (unit.name == suffix && std::abs(value * unit.factor) < 0x1p63L) return value * unit.factor;
  }
  return std::nullopt;
}

std::string format_scaled(double value, std::span<const Unit> ascending) {
  Unit unit = ascending.front();
  for (const Unit& larger : ascending) {
    if (std::abs(value) >= 0.9995 * larger.factor) unit = larger;
  }
  const double scaled = value / unit.factor;
  const bool whole = unit.factor == 1 && scaled == std::round(scaled);
  int decimals = std::abs(scaled) < 9.995 ? 2 : 1;
  if (whole || std::abs(scaled) >= 99.95) decimals = 0;
  return fmt::format("{:.{}f} {}", scaled, decimals, unit.name);
}

constexpr auto kBinaryUnits = std::to_array<Unit>({{"TiB", 0x1p40}, {"GiB", 0x1p30}, {"MiB", 0x1p20}, {"KiB", 0x1p10}});

}  // namespace

std::int64_t parse_count(std::string_view text) {
  static constexpr auto kUnits = std::to_array<Unit>({{"", 1},
                                                      {"k", 1e3},
                                                      {"K", 1e3},
                                                      {"M", 1e6},
                                                      {"G", 1e9},
                                                      {"T", 1e12},
                                                      {"Ki", 0x1p10},
                                                      {"Mi", 0x1p20},
                                                      {"Gi", 0x1p30},
                                                      {"Ti", 0x1p40}});
  const auto value = parse_scaled(std::string(text.substr(0, text.size() - (text.ends_with('B') ? 1 : 0))), kUnits);
  if (!value || std::abs(*value - std::round(*value)) > 1e-6L) {
    throw InputError(fmt::format("'{}' is not a whole 64-bit number such as 4096, 1e6 or 64Mi", text));
  }
  return std::llround(*value);
}

std::int64_t parse_duration_ns(std::string_view text) {
  static constexpr auto kUnits = std::to_array<Unit>(
      {{"", 1e9}, {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}});
  const auto value = parse_scaled(std::string(text), kUnits);
  if (!value || *value < 0) throw InputError(fmt::format("'{}' is not a time such as 40us, 1.5ms, 2s or 10m", text));
  return std::llround(*value);
}

std::string format_duration(double ns) {
  static constexpr auto kUnits = std::to_array<Unit>({{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}});
  return format_scaled(ns, kUnits);
}

std::string format_bytes(std::int64_t bytes) {
  for (const Unit& unit : kBinaryUnits) {
    const auto size = static_cast<std::int64_t>(unit.factor);
    if (bytes >= size && bytes % size == 0 && bytes / size < 1024) return fmt::format("{} {}", bytes / size, unit.name);
  }
  static constexpr auto kUnits = std::to_array<Unit>({{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}});
  return format_scaled(static_cast<double>(bytes), kUnits);
}

}  // namespace gpuwork
