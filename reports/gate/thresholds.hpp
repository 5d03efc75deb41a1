// Thresholds that the user sets by metric and by name.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwork {

struct ThresholdRule {
  std::string pattern;  ///< Empty for all names,
  std::string metric;   ///< and for all metrics.
  double fraction = 0;
};

/// "5", "upload_ns=10", "copy/*=3" or "copy/*@wall_ns=20", in percent. Throws InputError.
ThresholdRule parse_threshold(const std::string& text);

/// The name and metric of each time that thresholds may apply to.
struct TimeNames {
  std::vector<std::string> names, metrics;

  void add(const std::string& name, const std::string& metric) {
    names.push_back(name);
    metrics.push_back(metric);
  }
};

/// Throws InputError for a pattern that matches no name. Returns a note for each rule whose metric its rows lack.
std::vector<std::string> check_thresholds(const std::vector<ThresholdRule>& rules, const TimeNames& times);

/// A rule with a pattern beats one with only a metric, which beats a bare number. Among equals the last wins.
std::optional<double> threshold_for(const std::vector<ThresholdRule>& rules, const std::string& name,
                                    std::string_view metric);

}  // namespace gpuwork
