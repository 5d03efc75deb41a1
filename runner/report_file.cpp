#include "runner/report_file.hpp"

#include <fmt/core.h>

#include "reports/base/error.hpp"
#include "reports/io/report_writer.hpp"

namespace gpuwork {

void save_report(const Run& run, const Summary& summary, const std::filesystem::path& path, JournalFolder& journal) {
  try {
    if (!path.empty()) write_report(run, summary, path);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}; the run is kept: gpuwork export '{}' --format json -o FILE", error.what(),
                                 journal.path().string()));
  }
  journal.keep(false);
}

}  // namespace gpuwork
