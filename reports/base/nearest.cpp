#include "reports/base/nearest.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <numeric>

namespace gpuwork {
namespace {

std::string in_lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

/// Insertions, deletions, replacements, and swaps of neighbours.
std::size_t edits_between(std::string_view a, std::string_view b) {
  std::vector<std::size_t> two_back(b.size() + 1), one_back(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_back.swap(one_back);
    one_back.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({one_back[j] + 1, row[j - 1] + 1, one_back[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_back[j - 2] + 1);
    }
  }
  return row.back();
}

/// None if they are not near.
std::optional<std::size_t> distance_if_near(std::string_view a, std::string_view b) {
  constexpr std::size_t kShortestStem = 3;
  constexpr std::size_t kLongestWord = 500;  // The work grows with the square of the length.
  if (a.size() > b.size()) std::swap(a, b);
  if (a.size() >= kShortestStem && b.starts_with(a)) return b.size() - a.size();
  const std::size_t most = std::max<std::size_t>(b.size() / 3, 1);
  if (b.size() - a.size() > most || b.size() > kLongestWord) return std::nullopt;
  const std::size_t edits = edits_between(a, b);
  return edits <= most && edits < b.size() ? std::optional(edits) : std::nullopt;
}

}  // namespace

std::optional<std::string> nearest_word(std::string_view word, const std::vector<std::string>& known) {
  const std::string typed = in_lower_case(word);
  std::optional<std::string> nearest;
  std::size_t least = SIZE_MAX;
  for (const std::string& candidate : known) {
    const std::size_t distance = distance_if_near(typed, in_lower_case(candidate)).value_or(SIZE_MAX);
    if (distance >= least) continue;
    least = distance;
    nearest = candidate;
  }
  return nearest;
}

std::string did_you_mean(const std::optional<std::string>& nearest) {
  return nearest ? "; did you mean '" + *nearest + "'?" : "";
}

}  // namespace gpuwork
