// CUPTI's range profiler around one launch. CUPTI replays the kernel for each pass, and restores memory in between.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "profiler/counters/metric_set.hpp"

namespace gpuwork::counters {

/// These are the first calls that need permission to read counters.
std::string chip_name(const Cupti& cupti, std::uint32_t device);
Chip identify_chip(const Cupti& cupti, CUcontext context);

/// Holds the GPU's counters only while it lives, so that other processes and contexts can take turns.
class Session {
 public:
  /// The context must be idle.
  Session(const Cupti& cupti, CUcontext context, const MetricSet& metrics);

  /// After exactly one launch. Throws CuptiError if CUPTI saw another number, or dropped it.
  std::map<std::string, double> finish();

 private:
  const Cupti& cupti_;
  const MetricSet& metrics_;
  std::vector<std::uint8_t> image_;
  std::unique_ptr<CUpti_RangeProfiler_Object, std::function<void(CUpti_RangeProfiler_Object*)>> profiler_;
};

}  // namespace gpuwork::counters
