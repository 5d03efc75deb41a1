// Reads the source files that a run names. A run may come from anyone, so only from folders that the user has chosen.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gpuwork {

inline constexpr std::int64_t kMostSourceBytes = std::int64_t{4} << 20;

struct SourceFile {
  std::string name;                ///< Its path below the folder in which it was found.
  std::vector<std::string> lines;  ///< Any bytes, without line ends or a byte order mark.
  std::string fault;               ///< Why it was not read: "is not a regular file"
};

class SourceFiles {
 public:
  /// Throws InputError for a root that is no folder.
  explicit SourceFiles(const std::vector<std::filesystem::path>& roots);

  /// The file at `built_path` if that lies in a root, or else the longest end of that path that does. No link or ".."
  /// leads out of the roots, and only a file with the ending of source code is read.
  const SourceFile& find(const std::string& built_path);

 private:
  [[nodiscard]] SourceFile search(const std::filesystem::path& built_path) const;

  std::vector<std::filesystem::path> roots_;
  std::map<std::string, SourceFile> files_;
};

}  // namespace gpuwork
