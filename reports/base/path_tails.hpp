// Shortens paths to what tells them apart.
#pragma once

#include <string_view>
#include <vector>

namespace gpuwork {

/// "c.py" of "/a/b/c.py"
std::string_view last_path_part(std::string_view path);

/// The paths must outlive it.
class PathTails {
 public:
  explicit PathTails(std::vector<std::string_view> paths);

  /// The fewest last parts of `path` that no other of the paths ends in, or else all of it.
  [[nodiscard]] std::string_view operator()(std::string_view path) const;

 private:
  std::vector<std::string_view> paths_;  ///< Distinct, and sorted as if read backwards.
};

}  // namespace gpuwork
