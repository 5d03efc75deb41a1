// Metrics for one kind of chip: how to schedule their counters, and how to evaluate them. It needs no GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "profiler/counters/calls.hpp"

namespace gpuwork::counters {

struct Chip {
  std::string name;                        ///< "GH100"
  std::vector<std::uint8_t> availability;  ///< Which counters the driver offers; empty for all.
  CUpti_ProfilerType profiler = CUPTI_PROFILER_TYPE_RANGE_PROFILER;  ///< Each has counters of its own.
};

using Evaluator = std::unique_ptr<CUpti_Profiler_Host_Object, std::function<void(CUpti_Profiler_Host_Object*)>>;

class MetricSet {
 public:
  /// Leaves out the metrics that the chip does not have. One that it has under another name keeps the wanted one.
  MetricSet(const Cupti& cupti, const Chip& chip, const std::vector<std::string>& wanted);

  /// Then there is nothing to schedule or evaluate.
  [[nodiscard]] bool empty() const { return known_.empty(); }
  [[nodiscard]] const std::vector<std::string>& unknown() const { return unknown_; }
  [[nodiscard]] const std::vector<std::uint8_t>& schedule() const { return schedule_; }
  [[nodiscard]] std::size_t passes() const { return passes_; }
  /// As the chip has them. Valid while the set is.
  [[nodiscard]] std::vector<const char*> names() const;

  /// A range or a sample of a counter image. A value that is not a number, such as a hit rate without accesses, is
  /// left out.
  [[nodiscard]] std::map<std::string, double> evaluate(std::span<const std::uint8_t> image,
                                                       std::size_t range = 0) const;

 private:
  const Cupti* cupti_;
  std::vector<std::string> known_, on_chip_;  ///< The same metrics, under the wanted names and the chip's.
  std::vector<std::string> unknown_;
  Evaluator evaluator_;
  std::vector<std::uint8_t> schedule_;
  std::size_t passes_ = 0;
};

/// Those that every chip should have, and those of the units that only some have.
std::vector<std::string> default_metrics(const Cupti& cupti, const Chip& chip);

/// Those of the memory that the chip counts in one pass, and so without a replay. It may be empty.
MetricSet one_pass_memory_metrics(const Cupti& cupti, const Chip& chip);

}  // namespace gpuwork::counters
