// Weighs the stacks behind a finding or a gap, to name the lines that are responsible.
#pragma once

#include <map>

#include "reports/explain/host_stacks.hpp"

namespace gpuwork {

/// The stacks must outlive it.
class OriginTally {
 public:
  explicit OriginTally(const HostStacks& stacks) : stacks_(stacks) {}

  /// The stack may be kNone.
  void add(Index stack, double weight, Sighting sighting);
  [[nodiscard]] Origin origin() const;

 private:
  struct Weights {
    double all = 0, before_call = 0, before_work = 0;
    std::map<std::pair<std::string_view, std::string_view>, double> callees;  ///< By file and function.
  };

  const HostStacks& stacks_;
  std::map<Index, Weights> of_line_;
  double all_ = 0, collecting_ = 0;
};

}  // namespace gpuwork
