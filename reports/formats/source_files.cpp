#include "reports/formats/source_files.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "reports/base/error.hpp"
#include "reports/base/quantity.hpp"

namespace gpuwork {
namespace {

namespace fs = std::filesystem;

/// A project's folder also holds keys and settings, which a run must not be able to ask for.
constexpr auto kSourceEndings = std::to_array<std::string_view>(
    {".cu",  ".cuh", ".c",   ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl",
     ".ipp", ".tcc", ".tpp", ".py", ".ptx", ".cuf", ".f", ".F",  ".f90", ".F90", ".jl",  ".rs"});
constexpr std::size_t kMostPathEnds = 64;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool has_source_ending(const fs::path& path) {
  return std::ranges::count(kSourceEndings, path.extension().string()) > 0;
}

/// "/a/b.cu" gives itself, "a/b.cu" and "b.cu".
std::vector<fs::path> path_and_its_ends(const fs::path& path) {
  const fs::path parts = path.lexically_normal().relative_path();
  std::vector<fs::path> ends;
  for (auto part = parts.end(); part != parts.begin() && ends.size() < kMostPathEnds;) {
    --part;
    ends.push_back(ends.empty() ? *part : *part / ends.back());
  }
  ends.push_back(path);
  return {ends.rbegin(), ends.rend()};
}

std::vector<std::string> lines_of_source(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.emplace_back(line);
  }
  return lines;
}

SourceFile read_source(const fs::path& path, const std::string& name) {
  const auto refused = [&](std::string fault) { return SourceFile{.name = name, .fault = std::move(fault)}; };
  std::error_code error;
  if (!is_regular_file(path, error)) return refused("is not a regular file");
  if (!has_source_ending(path)) return refused("does not have the ending of a source file");
  const std::uintmax_t size = file_size(path, error);
  if (error) return refused("cannot be read");
  if (size > kMostSourceBytes) return refused("is larger than " + format_bytes(kMostSourceBytes));
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) return refused("cannot be read");
  if (text.find('\0') != std::string::npos) return refused("is not text in UTF-8");
  return {name, lines_of_source(text)};
}

}  // namespace

SourceFiles::SourceFiles(const std::vector<fs::path>& roots) {
  for (const fs::path& root : roots) {
    std::error_code error;
    roots_.push_back(canonical(root, error));
    if (!is_directory(roots_.back(), error))
      throw InputError("'" + root.string() + "' is not a folder of source files");
  }
}

const SourceFile& SourceFiles::find(const std::string& built_path) {
  const auto [file, is_new] = files_.try_emplace(built_path);
  if (is_new) file->second = search(built_path);
  return file->second;
}

SourceFile SourceFiles::search(const fs::path& built_path) const {
  for (const fs::path& end : path_and_its_ends(built_path)) {
    for (const fs::path& root : roots_) {
      std::error_code error;
      const fs::path found = canonical(root / end, error), below = found.lexically_relative(root);
      if (!error && !below.empty() && *below.begin() != "..") return read_source(found, below);
    }
  }
  return {.fault = "was not found in the source folders; --source-root names them"};
}

}  // namespace gpuwork
