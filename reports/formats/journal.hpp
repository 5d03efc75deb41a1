// Reads a journal as people keep it: a folder or one file of it, plain or gzipped.
#pragma once

#include <filesystem>

#include "reports/base/input_file.hpp"
#include "reports/journal/records.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

Run read_journal_file(InputFile& input);
/// Some files of a journal. The origin is as in `read_journal_files`.
Run read_journal_paths(std::vector<std::filesystem::path> paths, std::optional<journal::Time> origin = {});
Run read_journal_folder(const std::filesystem::path& folder);

bool is_watch_journal(const std::filesystem::path& path);

}  // namespace gpuwork
