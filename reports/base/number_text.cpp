#include "reports/base/number_text.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gpuwork {

std::string format_count(long long count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(digits.begin() + at, ',');
  return digits;
}

std::string format_percent(double fraction) {
  const double size = std::abs(100 * fraction);
  int decimals = size < 0.995 ? 2 : 1;
  if (size == 0 || size >= 9.95) decimals = 0;
  return fmt::format("{:.{}f}%", 100 * fraction, decimals);
}

std::string format_number(double value) {
  const double size = std::abs(value);
  if (!(size < 1e15) || size < 1e-6) return fmt::format("{:.3g}", value);
  if (size >= 99.95) return format_count(std::llround(value));
  return fmt::format("{:.{}f}", value, 2 - static_cast<int>(std::floor(std::log10(size / 0.9995))));
}

std::string counted(long long count, std::string_view noun) {
  const char* plural = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : plural);
}

}  // namespace gpuwork
