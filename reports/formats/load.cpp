#include "reports/formats/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "reports/base/error.hpp"
#include "reports/base/file_name.hpp"
#include "reports/base/input_file.hpp"
#include "reports/base/join.hpp"
#include "reports/base/lists.hpp"
#include "reports/formats/journal.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/formats/recognise.hpp"
#include "reports/journal/loss.hpp"
#include "reports/journal/read.hpp"
#include "reports/model/check.hpp"
#include "reports/model/chip.hpp"
#include "reports/model/merge.hpp"
#include "reports/model/normalize.hpp"

namespace gpuwork {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code left_to_the_reader;
  return path != "-" && fs::is_directory(path, left_to_the_reader);
}

bool is_folder_of_runs(const fs::path& path) { return is_folder(path) && journal_files(path).empty(); }

/// Names that differ only in broken bytes would be one in a report, which then could not be read.
void check_loaded_run(const Run& run, const std::string& file) {
  check_run(run, file);
  std::set<std::string> written_names;
  for (const Benchmark& row : run.benchmarks) {
    if (written_names.insert(json_text(row.name, JsonLayout::one_line)).second) continue;
    throw InputError(fmt::format("{}: at benchmarks: two are named '{}'", file, row.name));
  }
}

Run read_one_run(const fs::path& path) {
  if (is_folder(path)) {
    Run run = read_journal_folder(path);
    const auto is_supervisors = [](const fs::path& file) {
      return file.filename().native().starts_with(journal::kSupervisorStem);
    };
    if (std::ranges::none_of(journal_files(path), is_supervisors)) {
      ++run.loss[loss::kMissingFiles];
      run.warnings.emplace_back(
          "The journal lacks its _run file, which has the command and says whether a process is missing.");
    }
    check_loaded_run(run, path.native());
    return run;
  }
  InputFile input(path);
  Run run = recognise_format(input).read(input);
  if (run.repetitions.empty()) run.repetitions.emplace_back();
  check_loaded_run(run, input.name());
  normalize(run.timeline);
  std::ranges::for_each(run.devices, correct_attributes);
  return run;
}

/// Only its name can tell an emptied result from an empty log, or a log that repeats a result from the result.
bool holds_run(const fs::path& file) {
  static const std::set<fs::path> kResults = {".json", ".sqlite"};
  static const std::set<fs::path> kOthers = {".bak",     ".csv", ".err", ".html", ".log", ".md",  ".nsys-rep", ".out",
                                             ".pftrace", ".png", ".py",  ".sh",   ".svg", ".tsv", ".txt"};
  const fs::path extension = unpacked_extension(file);
  if (kResults.contains(extension)) return true;
  std::error_code broken_link;
  if (kOthers.contains(extension) || file.native().ends_with('~') || !fs::is_regular_file(file, broken_link))
    return false;
  InputFile input(file);
  return looks_like_result(input);
}

/// Without hidden ones, in the natural order of their names.
std::vector<fs::path> entries_of(const fs::path& folder, const auto& keep) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (const fs::path& path : fs::directory_iterator(folder, error)) {
    if (!path.filename().native().starts_with('.') && keep(path)) paths.push_back(path);
  }
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  std::ranges::sort(paths, [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return paths;
}

bool is_run_file(const fs::path& path) { return !is_folder(path) && holds_run(path); }

std::vector<fs::path> at_least_one(std::vector<fs::path> paths, const fs::path& folder) {
  if (paths.empty()) throw InputError(fmt::format("{}: the folder holds no results", folder.string()));
  return paths;
}

bool has_copies(const std::vector<Run>& runs) {
  for (auto run = runs.begin(); run != runs.end(); ++run) {
    if (std::find(runs.begin(), run, *run) != run) return true;
  }
  return false;
}

std::vector<std::string> doubts_about_merging(const std::vector<Run>& runs) {
  std::vector<std::string> doubts;
  if (has_copies(runs))
    doubts.emplace_back("Some inputs are copies of one run, so the spread between runs is too small.");
  // The ranks of a job may well have arguments of their own.
  const auto differs = [&](const Run& run) { return ranks_in(run).empty() && run.command != runs.front().command; };
  if (const auto other = std::ranges::find_if(runs, differs); other != runs.end()) {
    doubts.push_back(fmt::format("Different commands are taken as runs of one program: '{}' and '{}'.",
                                 join(runs.front().command, " "), join(other->command, " ")));
  }
  return doubts;
}

}  // namespace

std::vector<fs::path> run_files_in(const fs::path& folder) {
  // The reports beside them only repeat parts of them.
  if (std::vector<fs::path> watched = entries_of(folder, is_watch_journal); !watched.empty()) return watched;
  return at_least_one(entries_of(folder, is_run_file), folder);
}

std::vector<fs::path> run_files_and_folders_in(const fs::path& folder) {
  const auto holds_results = [](const fs::path& path) {
    if (!is_folder(path)) return holds_run(path);
    return !is_folder_of_runs(path) || !entries_of(path, is_run_file).empty() ||
           !entries_of(path, is_watch_journal).empty();
  };
  if (!entries_of(folder, is_watch_journal).empty()) return {folder};
  return at_least_one(entries_of(folder, holds_results), folder);
}

std::vector<fs::path> run_inputs_of(const std::vector<fs::path>& paths) {
  std::vector<fs::path> inputs;
  for (const fs::path& path : paths) {
    const std::vector<fs::path> found = is_folder_of_runs(path) ? run_files_in(path) : std::vector{path};
    inputs.insert(inputs.end(), found.begin(), found.end());
  }
  return inputs;
}

Run load_run(const fs::path& path) { return load_runs({path}); }

Run load_runs(const std::vector<fs::path>& paths) {
  return merge_inputs(transformed(run_inputs_of(paths), read_one_run), paths);
}

Run merge_inputs(std::vector<Run> runs, const std::vector<fs::path>& paths) {
  // One rank's file, named alone, is a whole run. In a folder it stands for a job whose other ranks are missing.
  if (paths.size() == 1 && !is_folder_of_runs(paths.front())) return std::move(runs.front());
  const std::vector<std::string> doubts = doubts_about_merging(runs);
  try {
    Run whole = merge_runs(std::move(runs));
    whole.warnings.insert(whole.warnings.end(), doubts.begin(), doubts.end());
    return whole;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name_of_inputs(paths), error.what()));
  }
}

std::string name_of_inputs(const std::vector<fs::path>& paths) {
  return paths.front().string() + (paths.size() > 1 ? fmt::format(" and {} more", paths.size() - 1) : "");
}

}  // namespace gpuwork
