// Reads a journal: a folder with a file for each process, or one such file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

bool is_journal(const std::filesystem::path& path);

/// Each file is read up to its last whole block; `loss` and `warnings` say what may be missing, or why the run is
/// empty. Throws InputError.
Run read_journal(const std::filesystem::path& path);

std::vector<std::filesystem::path> journal_files(const std::filesystem::path& path);

/// The benchmark that a file's process was in when it ended, or nothing.
std::string row_running_at_end(const std::filesystem::path& file);

}  // namespace gpuwork
