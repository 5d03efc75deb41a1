// Moves one GPU's samples from CUPTI into the journal, and samples less often if it cannot keep up.
#pragma once

#include <optional>
#include <string>

#include "profiler/live/live_metrics.hpp"
#include "profiler/live/pm_session.hpp"
#include "profiler/live/sample_merger.hpp"

namespace gpuwork::live {

class GpuSampler {
 public:
  /// Starts sampling the GPU with that index of CUDA's. Throws CuptiError.
  GpuSampler(const capture::Cupti& cupti, std::size_t ordinal, const std::string& uuid, Ns interval_ns,
             journal::Sink& sink);
  GpuSampler(const GpuSampler&) = delete;
  GpuSampler& operator=(const GpuSampler&) = delete;

  /// Writes the samples since the last call. After a failure, which it writes too, it returns false and has stopped.
  bool collect();

 private:
  void start();
  void take_batch();
  void slow_down(bool lost);
  void report(const std::string& text, bool lost);

  const capture::Cupti& cupti_;
  std::size_t ordinal_;
  std::string uuid_;
  Ns interval_ns_;
  journal::Sink& sink_;
  counters::Chip chip_;
  Metrics metrics_;
  SampleMerger merger_;
  std::vector<std::uint8_t> image_;
  std::optional<PmSession> session_;
  Ns started_ns_ = 0;      ///< Of the session, on the wall clock.
  bool is_new_ = true;     ///< The session has given no sample yet.
  bool too_slow_ = false;  ///< Evaluating the last batch took about as long as sampling it, or longer.
};

}  // namespace gpuwork::live
