// The one definition of which operation a live counter's sample belongs to.
#pragma once

#include <span>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

/// The part of an operation that ran during one sample, and what it gets of that sample.
struct LivePiece {
  Index operation = kNone, sample = kNone;
  Ns ns = 0;
  live::ByCounter<double> amounts{};
};

/// Whether it runs in the GPU itself, unlike a copy from or to elsewhere, whose bytes go at the pace of a link.
bool runs_on_chip(const Work& work);

/// A sample's amounts go to the operations that ran in it, and none to its idle time:
///
/// 1. What the GPU moves when it is quiet is taken off.
/// 2. A copy over a link gets the bytes that it is known to move.
/// 3. The other operations divide the rest by time, weighted by a rate for each Work. Samples cut through a loop at
///    ever different places, so the rates that explain all samples best tell neighbours apart.
///
/// The run must be normalized.
class LiveJoin {
 public:
  explicit LiveJoin(const Run& run);

  /// They cover less than its time where samples are missing, or cannot be of this GPU at this time.
  [[nodiscard]] std::span<const LivePiece> pieces_of(Index operation) const;
  /// The summed time of the operations that run on the chip, those that a filter has removed included.
  [[nodiscard]] double work_ns(Index sample) const { return work_ns_[sample]; }
  [[nodiscard]] bool counts(Index device, live::Counter counter) const { return counts_[device][counter]; }

 private:
  std::vector<LivePiece> pieces_;   ///< By operation.
  std::vector<std::size_t> first_;  ///< Of each operation's pieces, and then their number.
  std::vector<double> work_ns_;
  std::vector<live::ByCounter<bool>> counts_;
};

/// Before operations are removed: leaves in the samples only what belongs to the `kept` ones.
void keep_live_samples_of(Run& run, const std::vector<bool>& kept);

}  // namespace gpuwork
