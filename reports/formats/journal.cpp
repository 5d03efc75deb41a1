#include "reports/formats/journal.hpp"

#include <unistd.h>

#include <algorithm>

#include "reports/base/error.hpp"
#include "reports/base/file_name.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/journal/file_names.hpp"
#include "reports/journal/read.hpp"

namespace gpuwork {
namespace {

namespace fs = std::filesystem;

JournalFile unpacked_journal_file(InputFile& input) {
  const std::span<char> bytes = input.mapped();
  return {input.name(), std::string(bytes.begin(), bytes.end())};
}

std::int64_t segment_number(const fs::path& file) {
  const std::optional<journal::SegmentName> segment = journal::segment_in_name(file);
  return segment ? segment->number : kNone;
}

fs::path totals_file_in(const fs::path& folder) {
  const fs::path plain = folder / journal::kTotalsFile, packed = plain.string().append(kGzipSuffix);
  std::error_code unreadable;
  return fs::exists(packed, unreadable) && !fs::exists(plain, unreadable) ? packed : plain;
}

void add_job_totals(const fs::path& folder, Run& run) {
  try {
    InputFile input(totals_file_in(folder));
    const std::span<char> bytes = input.mapped();
    run.whole_job = decode_named_document({bytes.data(), bytes.size()}, input.name()).whole_job;
  } catch (const InputError& error) {
    run.warnings.push_back(std::string("The totals of the whole job are missing (") + error.what() + ").");
  }
}

}  // namespace

Run read_journal_file(InputFile& input) { return read_journal_files({unpacked_journal_file(input)}, decode_document); }

// A job that runs removes its oldest segments meanwhile. So they are copied at once, the newest first.
Run read_journal_paths(std::vector<fs::path> paths, std::optional<journal::Time> origin) {
  std::ranges::stable_sort(paths, std::greater<>(), segment_number);
  std::vector<JournalFile> files;
  for (const fs::path& path : paths) {
    if (path.extension() != kGzipSuffix && segment_number(path) == kNone) {
      files.push_back({path});
      continue;
    }
    try {
      InputFile input(path);
      files.push_back(unpacked_journal_file(input));
    } catch (const InputError&) {
      if (std::error_code error; fs::is_symlink(path, error) || fs::exists(path, error)) throw;
    }
  }
  return read_journal_files(files, decode_document, origin);
}

Run read_journal_folder(const fs::path& folder) {
  Run run = read_journal_paths(journal_files(folder));
  if (is_watch_journal(folder)) add_job_totals(folder, run);
  return run;
}

bool is_watch_journal(const fs::path& path) {
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable) || access(path.c_str(), R_OK) != 0) return false;
  const std::vector<fs::path> files = journal_files(path);
  return std::ranges::any_of(files, [](const fs::path& file) { return segment_number(file) != kNone; }) ||
         (!files.empty() && fs::exists(totals_file_in(path), unreadable));
}

}  // namespace gpuwork
