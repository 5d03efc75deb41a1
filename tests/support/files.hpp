// Files and folders for tests.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gpuwork::test {

/// A new empty folder, removed with its contents at the end of the scope.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);

/// A file of the checkout: GPUWORK_SOURCE, or else the current folder.
std::filesystem::path source_file(std::string_view relative);

/// A file of the build folder, such as "bin/gpuwork".
std::filesystem::path built_file(std::string_view relative);

/// A file of other people's data under GPUWORK_SHARED. A test skips itself without it.
std::optional<std::filesystem::path> shared_file(std::string_view relative);

}  // namespace gpuwork::test
