// Notices a graph that CUPTI has traced both whole and by node, which spoils the times of its nodes.
#pragma once

#include <map>
#include <mutex>

#include "reports/journal/loss.hpp"
#include "reports/journal/records.hpp"

namespace gpuwork::capture {

/// `--graphs sample` avoids that by changing a call's argument, and nothing promises that a driver heeds the change.
class MixedGraphs {
 public:
  /// Takes CUPTI's id of the graph of each record, in any order.
  void add(std::uint32_t graph, bool whole, journal::Sink& sink) {
    const std::scoped_lock lock(mutex_);
    if (traced_whole_.size() >= kMostGraphs) traced_whole_.clear();
    if (found_ || traced_whole_.try_emplace(graph, whole).first->second == whole) return;
    found_ = true;
    sink.write(journal::Loss{{loss::kCuptiErrors}});
    sink.write(
        journal::Warning{{"CUPTI traced a graph both whole and by node, so the times of its kernels may be far "
                          "too long. Use --graphs node or --graphs graph."}});
  }

 private:
  static constexpr std::size_t kMostGraphs = 10'000;

  std::mutex mutex_;
  std::map<std::uint32_t, bool> traced_whole_;
  bool found_ = false;
};

}  // namespace gpuwork::capture
