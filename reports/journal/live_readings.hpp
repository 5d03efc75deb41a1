// Gives a run the live counters of its GPUs, and says what is wrong with them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "reports/journal/records.hpp"
#include "reports/model/run.hpp"

namespace gpuwork::journal {

/// All visible GPUs are sampled all the time. The run keeps only what is of its own GPUs while they were traced.
class LiveReadings {
 public:
  void add(const LiveSample& sample);
  void add(const LiveProblem& problem);

  /// The run must be normalized, and have its telemetry. It stays normalized.
  void add_to(Run& run) const;

 private:
  struct Problem {
    std::string text;
    bool lost = false;
  };
  struct Readings {
    std::vector<LiveSamples::Row> samples;  ///< With times on the wall clock.
    std::vector<Problem> problems;
  };

  std::map<std::string, Readings> by_uuid_;
};

}  // namespace gpuwork::journal
