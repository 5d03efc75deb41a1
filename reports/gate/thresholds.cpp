#include "reports/gate/thresholds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "reports/base/error.hpp"
#include "reports/base/pattern.hpp"
#include "reports/gate/subject.hpp"

namespace gpuwork {

bool name_matches(std::string_view pattern, std::string_view name) {
  return fits_pattern(pattern, name) || fits_pattern(pattern, name.substr(0, name.find(kPhaseInfix)));
}

ThresholdRule parse_threshold(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  std::string_view number = std::string_view(text).substr(equals == std::string::npos ? 0 : equals + 1);
  if (number.ends_with('%')) number.remove_suffix(1);
  double percent = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), percent);
  if (error != std::errc{} || end != number.end() || !std::isfinite(percent) || percent < 0) {
    throw InputError(fmt::format("--threshold: '{}' is not a percentage such as 2, upload_ns=10 or 'copy/*=5'", text));
  }
  ThresholdRule rule{.fraction = percent / 100};
  if (equals == std::string::npos) return rule;

  const std::string target = text.substr(0, equals);
  const std::size_t at = target.rfind('@');
  const std::string last = target.substr(at == std::string::npos ? 0 : at + 1);
  for (const std::string& metric : gated_metrics()) {
    if (last == metric) rule.metric = metric;
  }
  if (rule.metric.empty()) {
    rule.pattern = target;
  } else if (at != std::string::npos) {
    rule.pattern = target.substr(0, at);
  }
  return rule;
}

void require_matches(const std::vector<ThresholdRule>& rules, const std::vector<std::string_view>& names) {
  for (const ThresholdRule& rule : rules) {
    const auto matches = [&](std::string_view name) { return name_matches(rule.pattern, name); };
    if (!rule.pattern.empty() && std::none_of(names.begin(), names.end(), matches)) {
      throw InputError(fmt::format("--threshold: '{}' is no metric and matches no row's name", rule.pattern));
    }
  }
}

std::optional<double> threshold_for(const std::vector<ThresholdRule>& rules, const std::string& name,
                                    std::string_view metric) {
  std::optional<double> fraction;
  int best = 0;
  for (const ThresholdRule& rule : rules) {
    const int rank = (rule.pattern.empty() ? 0 : 2) + (rule.metric.empty() ? 0 : 1);
    if (rank < best || (!rule.metric.empty() && rule.metric != metric)) continue;
    if (!rule.pattern.empty() && !name_matches(rule.pattern, name)) continue;
    best = rank;
    fraction = rule.fraction;
  }
  return fraction;
}

}  // namespace gpuwork
