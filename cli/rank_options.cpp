#include "cli/rank_options.hpp"

#include <malloc.h>

#include <algorithm>

#include "reports/formats/load.hpp"

namespace gpuwork::cli {
namespace {

namespace fs = std::filesystem;

/// With more, the merged summary outgrows the screen, or the memory of a laptop.
constexpr std::size_t kMostMergedRanks = 8;
constexpr std::int64_t kMostMergedOperations = 2'000'000;

bool can_be_read_twice(const fs::path& path) {
  std::error_code error;
  return path != "-" && (fs::is_regular_file(path, error) || fs::is_directory(path, error));
}

/// Each rank needs the memory that the last has freed. Getting it anew from the system is a quarter of the time.
class KeptMemory {
 public:
  KeptMemory() {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
  }
  ~KeptMemory() { malloc_trim(0); }
  KeptMemory(const KeptMemory&) = delete;
  KeptMemory& operator=(const KeptMemory&) = delete;
};

JobSummary read_by_rank(const std::vector<fs::path>& paths, const AnalysisOptions& options) {
  const KeptMemory memory;
  return summarize_job(paths, options);
}

}  // namespace

std::vector<Option> RankOptions::after(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"--by-rank", &by_rank_, "Read a job's ranks one by one, and list them; text does so for large jobs"},
                  {"--merged", &merged_, "Hold all ranks of a job in memory, however many they are"}});
  return options;
}

std::optional<JobSummary> RankOptions::job_of(const std::vector<fs::path>& paths, const AnalysisOptions& options,
                                              Form form, bool one_table) const {
  const bool needs_all = one_table || !options.filter.empty() || form == Form::page;
  if (by_rank_ && (merged_ || needs_all))
    throw InputError("--by-rank does not go with --merged, --table, a filter or --format html");
  if (by_rank_) return read_by_rank(paths, options);
  if (merged_ || needs_all || form != Form::document) return std::nullopt;
  const std::vector<fs::path> inputs = run_inputs_of(paths);
  if (inputs.size() < 2 || !std::ranges::all_of(inputs, can_be_read_twice)) return std::nullopt;
  try {
    return read_by_rank(paths, options);
  } catch (const NotOneJob&) {
    return std::nullopt;
  } catch (const InputError&) {
    // One rank may lack the range of --step that the others have. Any other fault comes up again.
    if (inputs.size() > kMostMergedRanks) throw;
    return std::nullopt;
  }
}

bool RankOptions::shows_by_rank(const JobSummary& job) const {
  return by_rank_ || job.ranks.size() > kMostMergedRanks || job.operations > kMostMergedOperations;
}

}  // namespace gpuwork::cli
