#include "reports/readers/formats.hpp"

#include "reports/readers/kineto.hpp"
#include "reports/readers/nsys.hpp"
#include "reports/readers/report.hpp"

namespace gpuwork {

const std::vector<FileFormat>& file_formats() {
  static const std::vector<FileFormat> formats = {
      {.name = "gpuwork report", .keys = {"format", "format_version"}, .decisive = true, .read = read_report},
      {.name = "Kineto trace", .keys = {"traceEvents"}, .decisive = true, .read = read_kineto},
      {.name = "Nsight Systems SQLite export", .magic = "SQLite format 3", .read = read_nsys},
  };
  return formats;
}

}  // namespace gpuwork
