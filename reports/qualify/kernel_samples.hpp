// The samples of each kernel's name, line by line. Unlike SourceLine, it adds up different code of one name.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "reports/qualify/source_lines.hpp"

namespace gpuwork {

struct LineSamples {
  double samples = 0;
  std::map<std::string, double> stalls;

  /// The commonest reason.
  [[nodiscard]] std::string stall() const;
};

struct KernelSamples {
  std::string kernel;
  std::set<std::int64_t> modules;
  double samples = 0;  ///< With those of instructions that have no line.
  std::map<SourcePlace, LineSamples> lines;
};

/// In the order of `lines`. A kernel without any line is left out.
std::vector<KernelSamples> samples_by_kernel(const std::vector<SourceLine>& lines);

}  // namespace gpuwork
