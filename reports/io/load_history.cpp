#include "reports/io/load_history.hpp"

#include <fmt/core.h>

#include "reports/base/error.hpp"
#include "reports/io/load.hpp"

namespace gpuwork {

std::vector<HistoryEntry> load_history(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const bool hidden = entry.path().filename().native().starts_with('.');
    if (!hidden && (entry.is_directory() || may_hold_run(entry.path()))) paths.push_back(entry.path());
  }
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  if (paths.empty()) throw InputError(fmt::format("{}: the folder holds no results", folder.string()));
  std::vector<HistoryEntry> entries;
  entries.reserve(paths.size());
  for (const auto& path : paths) entries.push_back(history_entry(path.filename(), load_run(path)));
  return entries;
}

}  // namespace gpuwork
