#include "reports/journal/file_names.hpp"

#include <charconv>
#include <set>
#include <sstream>

#include "reports/base/file_name.hpp"

namespace gpuwork::journal {

std::string original_name(const std::filesystem::path& file) {
  return without_suffix(without_suffix(file.filename(), kGzipSuffix), kFailedSuffix);
}

bool is_process_file(const std::filesystem::path& file) {
  const std::string name = file.filename();
  return !name.starts_with(kSupervisorStem) && !name.starts_with(kReadingsStem) && !name.starts_with(kCountersStem);
}

std::optional<Time> time_in_name(const std::filesystem::path& file) {
  const std::string name = original_name(file);
  const char* end = name.data() + name.size();
  Time time;
  const auto [rest, error] = std::from_chars(name.data() + (name.rfind('-') + 1), end, time.unix_ns);
  // From 2001 to 2096. A smaller number may be a user's own.
  const bool is_time = time.unix_ns >= 1'000'000'000'000'000'000 && time.unix_ns < 4'000'000'000'000'000'000;
  return is_time && std::string_view(rest, end) == kFileSuffix ? std::optional(time) : std::nullopt;
}

std::optional<SegmentName> segment_in_name(const std::filesystem::path& file) {
  const std::string name = file.filename();
  const std::size_t mark = name.rfind(kSegmentMark);
  if (mark == std::string::npos) return std::nullopt;
  SegmentName segment{name.substr(0, mark)};
  // HOST-PID-TIME
  const std::size_t before_pid = segment.process.rfind('-', segment.process.rfind('-') - 1);
  std::from_chars(&name[before_pid + 1], &name[mark], segment.pid);
  const auto [rest, error] =
      std::from_chars(&name[mark + kSegmentMark.size()], name.data() + name.size(), segment.number);
  return error == std::errc() && *rest == '-' && segment.number >= 0 ? std::optional(segment) : std::nullopt;
}

std::string list_files(const std::vector<std::filesystem::path>& files) {
  std::string list;
  for (const std::filesystem::path& file : files) {
    if (const std::string name = original_name(file); !name.starts_with(kSupervisorStem)) list += name + '/';
  }
  return list;
}

std::vector<std::string> missing_files(std::string_view list, const std::vector<std::filesystem::path>& files) {
  std::set<std::string> missing;
  std::istringstream names{std::string(list)};
  for (std::string name; std::getline(names, name, '/');) missing.insert(name);
  for (const std::filesystem::path& file : files) missing.erase(original_name(file));
  return {missing.begin(), missing.end()};
}

}  // namespace gpuwork::journal
