#include "reports/io/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "reports/base/error.hpp"
#include "reports/io/input_file.hpp"
#include "reports/io/merge.hpp"
#include "reports/journal/read.hpp"
#include "reports/model/check.hpp"
#include "reports/model/normalize.hpp"
#include "reports/readers/formats.hpp"
#include "reports/readers/nsys.hpp"

namespace gpuwork {
namespace {

namespace fs = std::filesystem;

const FileFormat* format_by_keys(InputFile& input) {
  std::set<std::string, std::less<>> seen;
  const auto first_fit = [&](bool only_decisive) -> const FileFormat* {
    for (const FileFormat& format : file_formats()) {
      const bool fits = !format.keys.empty() &&
                        std::ranges::all_of(format.keys, [&](std::string_view key) { return seen.contains(key); });
      if (fits && (format.decisive || !only_decisive)) return &format;
    }
    return nullptr;
  };
  struct Decided : std::exception {};
  JsonReader json = input.json();
  try {
    if (json.type() == JsonType::array) {
      seen.emplace("[");
    } else {
      json.object([&](std::string_view key) {
        seen.emplace(key);
        if (first_fit(true) != nullptr) throw Decided();
      });
    }
  } catch (const Decided&) {
    return first_fit(true);
  }
  if (seen.contains("complete") && seen.contains("kernels")) {
    input.fail("this is a summary from `gpuwork show`; give the report that it was made from");
  }
  return first_fit(false);
}

const FileFormat& recognise_format(InputFile& input) {
  const std::string head = input.head(4096);
  if (head.empty()) input.fail("the file is empty");
  for (const FileFormat& format : file_formats()) {
    if (!format.magic.empty() && head.starts_with(format.magic)) return format;
  }
  refuse_nsys_report(input, head);
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) input.fail("the text is UTF-16: save it as UTF-8");
  const std::size_t first = head.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  if (first == std::string::npos || head[first] == '{' || head[first] == '[') {
    if (const FileFormat* format = format_by_keys(input)) return *format;
  }
  std::string known;
  for (const FileFormat& format : file_formats()) known += fmt::format("{}{}", known.empty() ? "" : ", ", format.name);
  input.fail("not in a format that gpuwork reads: " + known);
}

Run read_one_file(const fs::path& path) {
  if (path != "-" && is_journal(path)) {
    Run run = read_journal(path);
    check_run(run, path.native());
    return run;
  }
  InputFile input(path);
  Run run = recognise_format(input).read(input);
  if (run.samples.empty()) run.samples.emplace_back();
  check_run(run, input.name());
  normalize(run.timeline);
  return run;
}

bool is_folder_of_runs(const fs::path& path) {
  std::error_code ignored;
  return path != "-" && fs::is_directory(path, ignored) && !is_journal(path);
}

void collect_runs(const fs::path& path, std::vector<Run>& runs) {
  if (is_folder_of_runs(path)) {
    for (const fs::path& file : run_files_in(path)) runs.push_back(read_one_file(file));
  } else {
    runs.push_back(read_one_file(path));
  }
}

}  // namespace

bool may_hold_run(const fs::path& file) {
  // Content tells a file's format, but only its name can tell a damaged result from a log or a page that lies beside
  // it.
  static const std::set<fs::path> other_kinds = {".csv",     ".err", ".html", ".log", ".md",  ".nsys-rep", ".out",
                                                 ".pftrace", ".png", ".py",   ".sh",  ".svg", ".tsv",      ".txt"};
  return !file.filename().native().starts_with('.') && !other_kinds.contains(file.extension());
}

std::vector<fs::path> run_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (may_hold_run(entry.path()) && !entry.is_directory()) files.push_back(entry.path());
  }
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  if (files.empty()) throw InputError(fmt::format("{}: the folder holds no results", folder.string()));
  std::ranges::sort(files, [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

Run load_run(const fs::path& path) { return load_runs({path}); }

Run load_runs(const std::vector<fs::path>& paths) {
  std::vector<Run> runs;
  for (const fs::path& path : paths) collect_runs(path, runs);
  // One rank's file, named alone, is a whole run. In a folder it stands for a job whose other ranks are missing.
  if (paths.size() == 1 && !is_folder_of_runs(paths.front())) return std::move(runs.front());
  bool repeated = false;
  for (auto run = runs.begin(); run != runs.end() && !repeated; ++run)
    repeated = std::find(runs.begin(), run, *run) != run;
  Run whole = merge_runs(std::move(runs));
  if (repeated)
    whole.warnings.emplace_back("Some inputs are copies of one run, so the spread between runs is too small.");
  return whole;
}

}  // namespace gpuwork
