#include "reports/readers/formats.hpp"

#include "reports/readers/report.hpp"

namespace gpuwork {

const std::vector<FileFormat>& file_formats() {
  static const std::vector<FileFormat> formats = {
      {.name = "gpuwork report", .keys = {"format", "format_version"}, .decisive = true, .read = read_report},
  };
  return formats;
}

}  // namespace gpuwork
