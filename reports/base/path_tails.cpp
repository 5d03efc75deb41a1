#include "reports/base/path_tails.hpp"

#include <algorithm>

namespace gpuwork {
namespace {

bool less_backwards(std::string_view a, std::string_view b) {
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
}

/// The length of the last parts that `path` shares with `other`, and of one part more.
std::size_t telling_length(std::string_view path, std::string_view other) {
  const auto differs = std::mismatch(path.rbegin(), path.rend(), other.rbegin(), other.rend());
  auto from = differs.first;
  if (from != path.rend() && *from == '/' && differs.second == other.rend()) ++from;
  return static_cast<std::size_t>(std::find(from, path.rend(), '/') - path.rbegin());
}

}  // namespace

std::string_view last_path_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

PathTails::PathTails(std::vector<std::string_view> paths) : paths_(std::move(paths)) {
  std::ranges::sort(paths_);
  paths_.erase(std::unique(paths_.begin(), paths_.end()), paths_.end());
  std::ranges::sort(paths_, less_backwards);
}

std::string_view PathTails::operator()(std::string_view path) const {
  const auto [first, last] = std::equal_range(paths_.begin(), paths_.end(), path, less_backwards);
  std::size_t length = last_path_part(path).size();
  if (first != paths_.begin()) length = std::max(length, telling_length(path, *std::prev(first)));
  if (last != paths_.end()) length = std::max(length, telling_length(path, *last));
  return length == 0 ? path : path.substr(path.size() - length);
}

}  // namespace gpuwork
