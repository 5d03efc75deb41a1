#include "reports/formats/journal.hpp"

#include <algorithm>

#include "reports/base/error.hpp"
#include "reports/base/file_name.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/formats/json/stream.hpp"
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

std::vector<JobTotals> read_job_totals(const fs::path& file) {
  InputFile input(file);
  const std::span<char> bytes = input.mapped();
  Run document;
  stream_json({{bytes.data(), bytes.size()}, input.name()},
              [&](const JsonToken& member) { read_document_member(member, document); });
  return std::move(document.whole_job);
}

}  // namespace

Run read_journal_file(InputFile& input) { return read_journal_files({unpacked_journal_file(input)}, decode_document); }

// A job that runs removes its oldest segments meanwhile. So they are copied at once, the newest first.
Run read_journal_paths(std::vector<fs::path> paths) {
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
  return read_journal_files(files, decode_document);
}

Run read_journal_folder(const fs::path& folder) {
  Run run = read_journal_paths(journal_files(folder));
  if (is_watch_journal(folder)) run.whole_job = read_job_totals(folder / journal::kTotalsFile);
  return run;
}

bool is_watch_journal(const fs::path& path) {
  std::error_code no_folder;
  return fs::exists(path / journal::kTotalsFile, no_folder) && !journal_files(path).empty();
}

}  // namespace gpuwork
