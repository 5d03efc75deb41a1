// Opens any supported file, plain or gzipped, told apart by its content.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

/// Reads a file, a journal, a folder of files, or "-" for standard input. The run is normalized.
/// Throws InputError with the file and the place of the fault.
Run load_run(const std::filesystem::path& path);

/// As one run: the ranks of a job become one repetition on one time axis, and repeated runs become several repetitions.
Run load_runs(const std::vector<std::filesystem::path>& paths);

/// The second half of `load_runs`, for the runs that were read from these paths.
Run merge_inputs(std::vector<Run> runs, const std::vector<std::filesystem::path>& paths);

/// For errors: "run.0.json and 7 more"
std::string name_of_inputs(const std::vector<std::filesystem::path>& paths);

/// The files and journals that `load_runs` reads for these paths.
std::vector<std::filesystem::path> run_inputs_of(const std::vector<std::filesystem::path>& paths);

/// The files that `load_run` takes from a folder, in the natural order of their names: not hidden files, logs, notes or
/// pictures. Of a folder of `watch`, its journals. Throws InputError if there is none.
std::vector<std::filesystem::path> run_files_in(const std::filesystem::path& folder);

/// The same, together with the subfolders that are journals or hold such files.
std::vector<std::filesystem::path> run_files_and_folders_in(const std::filesystem::path& folder);

}  // namespace gpuwork
