// Opens any supported file, plain or gzipped, told apart by its content.
#pragma once

#include <filesystem>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

/// Reads a file, a journal, a folder of files, or "-" for standard input. The run is normalized.
/// Throws InputError with the file and the place of the fault.
Run load_run(const std::filesystem::path& path);

/// As one run: the ranks of a job become one sample on one time axis, and repeated runs become several samples.
Run load_runs(const std::vector<std::filesystem::path>& paths);

}  // namespace gpuwork
