#include "reports/base/date.hpp"

#include <array>
#include <cstring>
#include <ctime>

namespace gpuwork {

namespace {
constexpr std::int64_t kUnixNsPerSecond = 1'000'000'000;
}

std::optional<std::int64_t> parse_date_unix_ns(const std::string& text) {
  std::tm date{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%d", &date);
  if (rest != nullptr && *rest != '\0') rest = strptime(rest + 1, "%T", &date);
  if (rest == nullptr) return std::nullopt;
  rest += std::strspn(rest, ".0123456789");
  if (*rest != '\0' && strptime(rest, " %z", &date) == nullptr) return std::nullopt;
  const std::int64_t zone_s = date.tm_gmtoff;
  const std::int64_t unix_s = timegm(&date) - zone_s;
  if (unix_s < 0 || unix_s > INT64_MAX / kUnixNsPerSecond) return std::nullopt;
  return unix_s * kUnixNsPerSecond;
}

std::string format_date(std::int64_t unix_ns) {
  const std::time_t unix_s = unix_ns / kUnixNsPerSecond;
  std::tm date{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&unix_s, &date))};
}

}  // namespace gpuwork
