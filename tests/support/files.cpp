#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace gpuwork::test {

TempDir::TempDir() {
  std::string name = std::filesystem::temp_directory_path() / "gpuwork-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  if (!(std::ofstream(path, std::ios::binary) << content)) throw std::runtime_error("cannot write " + path.string());
}

std::filesystem::path source_file(std::string_view relative) {
  const char* root = std::getenv("GPUWORK_SOURCE");
  return std::filesystem::absolute(root != nullptr ? root : ".") / relative;
}

std::filesystem::path built_file(std::string_view relative) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

std::optional<std::filesystem::path> shared_file(std::string_view relative) {
  const char* root = std::getenv("GPUWORK_SHARED");
  if (root == nullptr || *root == '\0') return std::nullopt;
  return std::filesystem::absolute(root) / relative;
}

}  // namespace gpuwork::test
