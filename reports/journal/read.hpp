// Reads a journal: a folder with a file for each process.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "reports/journal/assembler.hpp"

namespace gpuwork {

struct JournalFile {
  std::filesystem::path path;
  std::optional<std::string> bytes;  ///< In place of the file's own, if that is packed or a pipe.
};

/// Each file is read up to its last whole block; `loss` and `warnings` say what may be missing, or why the run is
/// empty. By default, time 0 is when the oldest file was made. Throws InputError.
Run read_journal_files(const std::vector<JournalFile>& files, journal::DocumentDecoder decode,
                       std::optional<journal::Time> origin = {});

/// Those that have been gzipped too. Throws InputError if the folder cannot be listed.
std::vector<std::filesystem::path> journal_files(const std::filesystem::path& folder);

/// The benchmark that a file's process was in when it ended, or nothing.
std::string row_running_at_end(const std::filesystem::path& file, journal::DocumentDecoder decode);

/// Whether a warning only says why a journal holds no GPU work.
bool explains_an_empty_run(std::string_view warning);

}  // namespace gpuwork
