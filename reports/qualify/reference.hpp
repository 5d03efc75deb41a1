// Holds each GPU of a run against a report from a healthy GPU of its model. Controls excuse nothing here.
#pragma once

#include <string>
#include <vector>

#include "reports/base/error.hpp"
#include "reports/qualify/profile.hpp"

namespace gpuwork {

struct ReferenceRow {
  Device device;
  Figure figure;
  double reference = 0;
  bool fails = false;
};

struct ReferenceCheck {
  std::string model;
  std::vector<ReferenceRow> rows;
  std::vector<std::string> failures;   ///< Each names the GPU and its PCI address.
  std::vector<std::string> obstacles;  ///< Why it cannot judge.
  std::vector<std::string> notes;      ///< What it leaves unjudged, without a change to the exit code.

  [[nodiscard]] ExitCode exit_code() const { return exit_code_of(!failures.empty(), obstacles.empty()); }
};

/// The reference's first GPU is the standard. Throws InputError if it has no limits.
ReferenceCheck check_reference(const Run& run, const Run& reference);

}  // namespace gpuwork
