// What the names of a journal's files say, which is how a missing file or a damaged header shows.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/journal/records.hpp"

namespace gpuwork::journal {

/// The name that the file was made with, before it failed or was gzipped.
std::string original_name(const std::filesystem::path& file);

/// Whether a measured process wrote it.
bool is_process_file(const std::filesystem::path& file);

/// When the file was made, as its header says too. None if it has been renamed.
std::optional<Time> time_in_name(const std::filesystem::path& file);

/// In a journal of `watch`: a document with the whole job's totals.
inline constexpr std::string_view kTotalsFile = "totals.json";

struct SegmentName {
  std::string process;  ///< The same for all its segments.
  std::int64_t number = 0;
  std::int64_t pid = 0;  ///< 0 if the file has been renamed.
};

/// None for a file that is no segment.
std::optional<SegmentName> segment_in_name(const std::filesystem::path& file);

/// The text of a FileList.
std::string list_files(const std::vector<std::filesystem::path>& files);

/// The names in that text which none of the files has.
std::vector<std::string> missing_files(std::string_view list, const std::vector<std::filesystem::path>& files);

}  // namespace gpuwork::journal
