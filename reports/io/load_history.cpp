#include "reports/io/load_history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "reports/base/error.hpp"
#include "reports/io/load.hpp"

namespace gpuwork {
namespace {

/// The files of one launch of a job.
struct RankFiles {
  std::size_t entry = 0;
  std::set<std::int64_t> ranks;
  std::vector<std::filesystem::path> files;
};

std::optional<std::int64_t> only_rank_of(const Run& run) {
  std::set<std::int64_t> ranks;
  for (const Process& process : run.processes) {
    if (process.rank) ranks.insert(*process.rank);
  }
  return ranks.size() == 1 ? std::optional(*ranks.begin()) : std::nullopt;
}

/// A rank's nth file belongs to the job's nth launch. Returns false if it is the first of its launch.
bool join_job(std::vector<RankFiles>& launches, std::int64_t rank, const std::filesystem::path& file,
              std::size_t next_entry) {
  for (RankFiles& launch : launches) {
    if (launch.ranks.insert(rank).second) {
      launch.files.push_back(file);
      return true;
    }
  }
  launches.push_back({next_entry, {rank}, {file}});
  return false;
}

}  // namespace

std::vector<HistoryEntry> load_history(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const bool hidden = entry.path().filename().native().starts_with('.');
    if (!hidden && (entry.is_directory() || may_hold_run(entry.path()))) paths.push_back(entry.path());
  }
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  if (paths.empty()) throw InputError(fmt::format("{}: the folder holds no results", folder.string()));
  std::sort(paths.begin(), paths.end(),
            [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });

  std::vector<HistoryEntry> entries;
  std::map<std::string, std::vector<RankFiles>> jobs;
  for (const auto& path : paths) {
    const Run run = load_run(path);
    const std::optional<std::int64_t> rank = only_rank_of(run);
    if (!rank || !join_job(jobs[run.job], *rank, path, entries.size())) {
      entries.push_back(history_entry(path.filename(), run));
    }
  }
  for (const auto& [job, launches] : jobs) {
    for (const auto& [entry, ranks, files] : launches) {
      if (files.size() > 1) entries[entry] = history_entry(files.front().filename(), load_runs(files));
    }
  }
  return entries;
}

}  // namespace gpuwork
