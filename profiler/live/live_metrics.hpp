// The metrics behind the live counters of one kind of chip. It needs no GPU.
#pragma once

#include <optional>

#include "profiler/counters/metric_set.hpp"
#include "reports/model/live_samples.hpp"

namespace gpuwork::live {

class Metrics {
 public:
  /// Takes the counters that the chip has and can count at once, the most useful first. Throws CuptiError if there is
  /// none. The chip must outlive this.
  Metrics(const capture::Cupti& cupti, const counters::Chip& chip);

  [[nodiscard]] bool counts(Counter counter) const { return !names_[counter].empty(); }
  [[nodiscard]] const counters::MetricSet& set() const { return *set_; }
  [[nodiscard]] Values evaluate(std::span<const std::uint8_t> image, std::size_t sample) const;

 private:
  ByCounter<std::string> names_;
  std::optional<counters::MetricSet> set_;
};

}  // namespace gpuwork::live
