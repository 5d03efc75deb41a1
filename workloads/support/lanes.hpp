// Several streams, on one GPU or on many, that start after the stream that `measure` gives and end before it goes on.
#pragma once

#include <vector>

#include "workloads/support/streams.hpp"

namespace gpuwork::workloads {

class Lanes {
 public:
  /// One lane for each entry of CUDA's device indexes.
  explicit Lanes(const std::vector<int>& gpus) {
    for (const int gpu : gpus) {
      const OnDevice scope(gpu);
      lanes_.push_back({gpu, make_stream(), Signal()});
    }
  }

  /// Calls `work(lane, its stream)` for each lane, with the lane's GPU current.
  template <class Work>
  void run(cudaStream_t stream, Work work) const {
    start_.record(stream);
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      const Lane& lane = lanes_[i];
      const OnDevice scope(lane.gpu);
      start_.await(lane.stream.get());
      work(i, lane.stream.get());
      lane.done.record(lane.stream.get());
    }
    for (const Lane& lane : lanes_) lane.done.await(stream);
  }

 private:
  struct Lane {
    int gpu;
    UniqueStream stream;
    Signal done;
  };
  Signal start_;
  std::vector<Lane> lanes_;
};

}  // namespace gpuwork::workloads
