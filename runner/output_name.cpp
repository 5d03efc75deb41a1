#include "runner/output_name.hpp"

#include <unistd.h>

#include "reports/base/error.hpp"
#include "reports/base/file_name.hpp"
#include "reports/base/output_file.hpp"
#include "reports/context/context.hpp"

namespace gpuwork {

std::string with_infix(std::string name, const std::string& infix) {
  const std::filesystem::path plain = without_suffix(name, kGzipSuffix);
  return name.insert(plain.native().size() - plain.extension().native().size(), infix);
}

std::filesystem::path expand_output_name(std::string pattern, const std::optional<journal::JobPlace>& place,
                                         const std::string& host, std::int64_t pid) {
  const auto has = [&](const char* placeholder) { return pattern.find(placeholder) != std::string::npos; };
  if (names_a_file(pattern) && place && place->world_size != 1 && !has("{rank}") && !has("{pid}") &&
      !(has("{host}") && place->alone_on_host)) {
    pattern = with_infix(pattern, ".rank{rank}");
  }
  const auto fill = [&](std::string_view placeholder, const std::string& value) {
    for (std::size_t at = 0; (at = pattern.find(placeholder, at)) != std::string::npos; at += value.size()) {
      pattern.replace(at, placeholder.size(), value);
    }
  };
  fill("{rank}", std::to_string(place ? place->rank : 0));
  fill("{pid}", std::to_string(pid));
  fill("{host}", host);
  if (const std::size_t open = pattern.find('{'); pattern.find('}', open) != std::string::npos) {
    throw InputError("-o knows only the placeholders {rank}, {host} and {pid}, so it cannot fill in " + pattern);
  }
  return pattern;
}

std::filesystem::path prepare_output(const std::string& pattern) {
  std::filesystem::path path = expand_output_name(pattern, journal::find_job_place(journal::reported_variables()),
                                                  describe_host().name, getpid());
  check_writable(path);
  return path;
}

}  // namespace gpuwork
