// The right word for a mistyped one.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwork {

/// The nearest of those that differ from `word` in about one letter of three, or only in their ending. Case does not
/// count. Among equals the first wins.
std::optional<std::string> nearest_word(std::string_view word, const std::vector<std::string>& known);

/// The end of a message: "; did you mean 'max'?", or nothing.
std::string did_you_mean(const std::optional<std::string>& nearest);

}  // namespace gpuwork
