// Keeps a journal small by joining neighbouring samples of one GPU.
#pragma once

#include <string>

#include "reports/journal/records.hpp"
#include "reports/model/live_samples.hpp"

namespace gpuwork::live {

/// Quiet samples become one. Of the others, twice as many are joined each time that `rows_per_level` have been written,
/// so that a long run grows ever more slowly.
class SampleMerger {
 public:
  SampleMerger(journal::Sink& sink, std::string uuid, std::int64_t rows_per_level = 200'000)
      : sink_(sink), uuid_(std::move(uuid)), rows_per_level_(rows_per_level) {}

  /// `time` is on the wall clock. What lies before the end of an earlier sample is cut off.
  void add(Interval time, const Values& values);
  /// Writes what is held back.
  void flush();

 private:
  journal::Sink& sink_;
  std::string uuid_;
  std::int64_t rows_per_level_, written_ = 0, most_joined_ = 1;

  // The open row, if `joined_` is above 0.
  std::int64_t joined_ = 0;
  Interval time_;
  ByCounter<double> amounts_{};
  ByCounter<bool> known_{};
  bool quiet_ = false;
};

}  // namespace gpuwork::live
