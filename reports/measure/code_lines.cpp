#include "reports/measure/code_lines.hpp"

#include <algorithm>
#include <tuple>

namespace gpuwork {

CodeLines::CodeLines(const Timeline& timeline, const CodeBoundary& boundary)
    : own_(timeline, boundary), of_frame_(timeline.frames.size(), kNone) {
  std::vector<Index> frames;
  for (Index frame = 0; frame < std::ssize(timeline.frames); ++frame) {
    if (own_.is_own(frame)) frames.push_back(frame);
  }
  // The first frame of a line names it: `main` rather than `<listcomp>`.
  std::ranges::sort(frames, {}, [&](Index frame) {
    const Frame& each = timeline.frames[frame];
    return std::tuple(std::string_view(each.file), each.line, each.whole_function, each.function.ends_with('>'),
                      each.function.size(), std::string_view(each.function));
  });
  for (const Index frame : frames) {
    const Frame& each = timeline.frames[frame];
    CodeLine line{each.file, each.line, each.function, each.whole_function};
    if (line.is_exact() && !lines_.empty() && lines_.back().line == line.line && lines_.back().file == line.file)
      line.function = lines_.back().function;
    if (lines_.empty() || lines_.back() != line) lines_.push_back(std::move(line));
    of_frame_[frame] = static_cast<Index>(lines_.size() - 1);
  }
}

}  // namespace gpuwork
