// The patterns with which options and budgets choose rows.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwork {

/// As `fits_pattern`, but a pattern that matches a benchmark's name also matches its phases.
bool name_matches(std::string_view pattern, std::string_view name);

bool matches_any(std::string_view pattern, const std::vector<std::string>& names);

/// For a pattern that matches none of `names`: a like one that does.
std::optional<std::string> nearest_pattern(const std::string& pattern, const std::vector<std::string>& names);

}  // namespace gpuwork
