// Stacks as the page, Perfetto and folded stacks show them.
#pragma once

#include <string>
#include <vector>

#include "reports/model/own_code.hpp"

namespace gpuwork {

/// Python's own limit. Without one, an output could grow with the square of its input.
inline constexpr Index kDeepestShownStack = 1000;

/// For each stack, the one that is shown around its last frame. That is its parent, except that a stack which is too
/// deep keeps only its outermost frames and its last.
std::vector<Index> shown_parents(const Stacks& stacks);

/// "step (torch/optim/adam.py:212)": a package's path starts at the package. It is one line of valid UTF-8.
std::string frame_caption(const Frame& frame);

/// Of a stack's last frame, behind "… " if frames before it are left out. The user's paths lack the folder that
/// they all share, so that two checkouts give the same captions.
class StackCaptions {
 public:
  /// The timeline must outlive it.
  explicit StackCaptions(const Timeline& timeline);

  [[nodiscard]] Index parent(Index stack) const { return parents_[stack]; }
  [[nodiscard]] std::string of(Index stack) const;

 private:
  const Stacks& stacks_;
  std::vector<Index> parents_;
  std::vector<std::string> of_frame_;
};

/// "main (train.py:29)": the user's own frame, or else the innermost. Garbage collection is named in any case.
std::string host_sample_title(const Timeline& timeline, const OwnCode& own, Index stack);

}  // namespace gpuwork
