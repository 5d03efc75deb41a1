// The lines of the user's own code, and the one that each call stack belongs to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/model/own_code.hpp"

namespace gpuwork {

/// As in Frame.
struct CodeLine {
  std::string file;
  std::int64_t line = 0;
  std::string function;
  bool whole_function = false;

  /// Otherwise only the function is known.
  [[nodiscard]] bool is_exact() const { return line > 0 && !whole_function; }
  auto operator<=>(const CodeLine&) const = default;
};

/// Frames of one line are one, such as those of a function and of a comprehension in it. The timeline must outlive it.
class CodeLines {
 public:
  CodeLines(const Timeline& timeline, const CodeBoundary& boundary);

  /// By file and line.
  [[nodiscard]] const std::vector<CodeLine>& all() const { return lines_; }
  /// A position in `all`, or kNone. The stack may be kNone.
  [[nodiscard]] Index of(Index stack) const {
    const Index frame = own_.frame(stack);
    return frame == kNone ? kNone : of_frame_[frame];
  }
  [[nodiscard]] std::optional<CodeLine> line_of(Index stack) const {
    return of(stack) == kNone ? std::nullopt : std::optional(lines_[of(stack)]);
  }
  [[nodiscard]] const OwnCode& own() const { return own_; }

 private:
  OwnCode own_;
  std::vector<CodeLine> lines_;
  std::vector<Index> of_frame_;
};

}  // namespace gpuwork
