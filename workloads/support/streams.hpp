// Work on further streams and GPUs, ordered with the stream that `measure` gives.
#pragma once

#include <gpuwork/gpuwork.hpp>
#include <vector>

#include "workloads/support/parts.hpp"

namespace gpuwork::workloads {

/// Makes a GPU current until the end of the scope.
class OnDevice {
 public:
  explicit OnDevice(int device) {
    GPUWORK_CUDA(cudaGetDevice(&previous_));
    GPUWORK_CUDA(cudaSetDevice(device));
  }
  ~OnDevice() { cudaSetDevice(previous_); }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

 private:
  int previous_ = 0;
};

/// Both events must have occurred, and have been made with timing.
inline double elapsed_ns(const UniqueEvent& start, const UniqueEvent& stop) {
  float milliseconds = 0;
  GPUWORK_CUDA(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
  return milliseconds * 1e6;
}

/// Makes streams of any GPU wait for a stream of the GPU that was current when it was made.
class Signal {
 public:
  void record(cudaStream_t stream) const { GPUWORK_CUDA(cudaEventRecord(event_.get(), stream)); }
  void await(cudaStream_t stream) const { GPUWORK_CUDA(cudaStreamWaitEvent(stream, event_.get())); }
  void order(cudaStream_t earlier, cudaStream_t later) const {
    record(earlier);
    await(later);
  }

 private:
  UniqueEvent event_ = make_event();
};

/// Upload, kernels and download of n elements, as three phases. With `overlap` the uploads of all chunks run back to
/// back on the caller's stream, and each chunk's kernels and download follow on a second one.
class Pipeline {
 public:
  Pipeline(std::int64_t n, std::int64_t element_bytes, bool overlap)
      : chunks_(overlap ? split_for_overlap(n, element_bytes) : split_by_size(n, n)) {}

  /// Each step takes a Part and a stream. What is launched on `stream` afterwards waits for all of it.
  template <class Upload, class Compute, class Download>
  void run(cudaStream_t stream, Upload upload, Compute compute, Download download) const {
    const bool forked = chunks_.size() > 1;
    cudaStream_t results = forked ? second_.get() : stream;
    for (const Part chunk : chunks_) {
      phase("upload", [&] { upload(chunk, stream); });
      if (forked) signal_.order(stream, results);
      phase("kernel", [&] { compute(chunk, results); });
      phase("download", [&] { download(chunk, results); });
    }
    if (forked) signal_.order(results, stream);
  }

 private:
  std::vector<Part> chunks_;
  UniqueStream second_ = make_stream();
  Signal signal_;
};

}  // namespace gpuwork::workloads
