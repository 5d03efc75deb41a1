// Thresholds that the user sets by metric and by name, and the patterns that select names.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwork {

/// `*` is any text and `?` one character; all else is literal. A pattern that matches a benchmark's name also
/// matches its phases.
bool name_matches(std::string_view pattern, std::string_view name);

struct ThresholdRule {
  std::string pattern;  ///< Empty for all names,
  std::string metric;   ///< and for all metrics.
  double fraction = 0;
};

/// "5", "upload_ns=10", "copy/*=3" or "copy/*@wall_ns=20", in percent. Throws InputError.
ThresholdRule parse_threshold(const std::string& text);

/// Throws InputError for a pattern that matches none of `names`.
void require_matches(const std::vector<ThresholdRule>& rules, const std::vector<std::string_view>& names);

/// A rule with a pattern beats one with only a metric, which beats a bare number. Among equals the last wins.
std::optional<double> threshold_for(const std::vector<ThresholdRule>& rules, const std::string& name,
                                    std::string_view metric);

}  // namespace gpuwork
