// Samples the counters of all visible GPUs for as long as it exists.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "profiler/live/gpu_sampler.hpp"
#include "reports/journal/writer.hpp"

namespace gpuwork::live {

class Watch {
 public:
  /// Returns when the GPUs are being sampled; why one is not goes to the journal. An interval of 0 is the default.
  Watch(journal::Writer& writer, Ns interval_ns);
  /// Takes the last samples, and frees the counters.
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

 private:
  void start(Ns interval_ns);
  void refuse(const std::string& uuid, const std::exception& error);
  void keep_collecting(GpuSampler& sampler);

  journal::Writer& writer_;
  capture::Cupti cupti_;
  std::list<GpuSampler> samplers_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool ending_ = false;
  std::vector<std::thread> threads_;  ///< One for each GPU, since evaluating its samples takes much of a core.
};

}  // namespace gpuwork::live
