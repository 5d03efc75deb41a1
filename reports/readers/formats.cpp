#include "reports/readers/formats.hpp"

#include "reports/journal/records.hpp"
#include "reports/readers/google_benchmark.hpp"
#include "reports/readers/journal.hpp"
#include "reports/readers/kineto.hpp"
#include "reports/readers/nsys.hpp"
#include "reports/readers/nvbench.hpp"
#include "reports/readers/report.hpp"

namespace gpuwork {

const std::vector<FileFormat>& file_formats() {
  static const std::vector<FileFormat> formats = {
      {.name = "gpuwork report", .keys = {"format", "format_version"}, .decisive = true, .read = read_report},
      {.name = "gpuwork journal", .magic = journal::kMagic, .read = read_journal_file},
      {.name = "Kineto trace", .keys = {"traceEvents"}, .decisive = true, .read = read_kineto},
      {.name = "Nsight Systems SQLite export", .magic = "SQLite format 3", .read = read_nsys},
      {.name = "NVBench JSON", .keys = {"meta", "devices", "benchmarks"}, .read = read_nvbench},
      {.name = "Google Benchmark JSON", .keys = {"benchmarks"}, .read = read_google_benchmark},
  };
  return formats;
}

}  // namespace gpuwork
