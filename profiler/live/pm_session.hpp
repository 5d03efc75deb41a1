// CUPTI's PM sampling on one GPU, from its start to its end. It needs no CUDA context.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "profiler/counters/metric_set.hpp"
#include "reports/model/intervals.hpp"

namespace gpuwork::live {

/// `ordinal` is CUDA's index. Throws CuptiError, as all that follows does.
counters::Chip identify_sampled_chip(const capture::Cupti& cupti, std::size_t ordinal);

class PmSession {
 public:
  /// The most samples that may pile up between two calls of `decode`.
  static constexpr std::size_t kRoom = 8192;

  struct Batch {
    std::vector<Interval> times;  ///< Of the samples in the image, on the wall clock.
    bool overflowed = false;      ///< Samples were lost, and this session may give no more.
  };

  /// Starts sampling. The metrics must outlive this.
  PmSession(const capture::Cupti& cupti, std::size_t ordinal, const counters::Chip& chip,
            const counters::MetricSet& metrics, Ns interval_ns);

  /// Puts the samples since the last call into `image`, for the metrics to evaluate.
  Batch decode(std::vector<std::uint8_t>& image);

 private:
  const capture::Cupti& cupti_;
  std::vector<const char*> names_;
  std::unique_ptr<CUpti_PmSampling_Object, std::function<void(CUpti_PmSampling_Object*)>> sampler_;
  std::size_t image_bytes_ = 0;
};

}  // namespace gpuwork::live
