// Finds the user's own frame in a stack: the innermost one that is not a library's.
#pragma once

#include <string>
#include <vector>

#include "reports/model/timeline.hpp"

namespace gpuwork {

/// Moves the boundary that `Frame::library` draws. Each entry is a part of a path, in which `*` is any text.
struct CodeBoundary {
  std::vector<std::string> own;
  std::vector<std::string> library;  ///< These win.

  [[nodiscard]] bool owns(const Frame& frame) const;
  bool operator==(const CodeBoundary&) const = default;
};

/// The timeline must outlive it. Each function takes a stack or kNone, and gives a position in `frames` or kNone.
class OwnCode {
 public:
  OwnCode(const Timeline& timeline, const CodeBoundary& boundary);

  /// A frame without a line counts only if no frame of the user's has one.
  [[nodiscard]] Index frame(Index stack) const { return stack == kNone ? kNone : frame_at(own_[stack]); }
  /// The frame that the user's own has called.
  [[nodiscard]] Index callee(Index stack) const { return stack == kNone ? kNone : frame_at(callee_[stack]); }
  [[nodiscard]] bool is_own(Index frame) const { return is_own_[frame]; }

 private:
  [[nodiscard]] Index frame_at(Index stack) const { return stack == kNone ? kNone : timeline_.stacks.frame[stack]; }

  const Timeline& timeline_;
  std::vector<bool> is_own_;
  std::vector<Index> own_, callee_;  // For each stack, the shorter stacks that end in those frames.
};

}  // namespace gpuwork
