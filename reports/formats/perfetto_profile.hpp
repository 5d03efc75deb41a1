// The stacks of one track of a Perfetto trace.
#pragma once

#include <string>
#include <unordered_set>

#include "reports/formats/shown_stacks.hpp"

namespace gpuwork {

/// Perfetto passes over the `stackFrames` of Chrome's format. The only stacks that it reads from JSON are those of
/// V8's profiles, which hold a tree of frames once, and then a node and a time for each sample.
class TrackProfile {
 public:
  explicit TrackProfile(const StackCaptions& captions) : captions_(&captions) {}

  /// Its time is the first whole microsecond from `time_ns` on, which must not be negative.
  void add(Ns time_ns, Index stack);
  [[nodiscard]] std::size_t pending_bytes() const { return nodes_.size() + samples_.size() + steps_us_.size(); }
  /// What was added since the last call, as the `data` of a "ProfileChunk" event.
  std::string take_chunk();

 private:
  const StackCaptions* captions_;
  std::unordered_set<Index> written_;
  std::string nodes_, samples_, steps_us_;  ///< JSON values, each behind a comma.
  std::int64_t last_us_ = 0;
};

}  // namespace gpuwork
