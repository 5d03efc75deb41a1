// The records of one stretch of tracing, held in the journal's form.
#pragma once

#include <span>

#include "profiler/bench/core/tally.hpp"
#include "reports/journal/encoder.hpp"

namespace gpuwork {

class Trace final : public journal::Sink {
 public:
  Trace();
  void write(const journal::Record& record) override;

  /// Once, after the last record.
  Run finish();

  /// After `finish`: gives `sink` the calls made in the iterations, with the work that they launched.
  void replay_within(std::span<const IterationMark> iterations, journal::Sink& sink) const;

 private:
  const journal::Time origin_ = journal::now();
  journal::Encoder encoder_;
  std::string blocks_;
  bool out_of_memory_ = false;
};

/// Gives `sink` a range for each of the iterations and their phases.
void write_marks(const std::string& row, std::span<const IterationMark> iterations, journal::Sink& sink);

}  // namespace gpuwork
