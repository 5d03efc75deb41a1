#include "reports/formats/shown_stacks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "reports/base/terminal_text.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kCaptionPartWidth = 200;

std::string caption_with_path(const Frame& frame, std::string_view path) {
  std::string function = elide(terminal_text(frame.function), kCaptionPartWidth);
  std::string place = elide(terminal_text(path), kCaptionPartWidth);
  if (place.empty()) return function.empty() ? "[unknown]" : function;
  if (frame.line > 0) place += fmt::format(":{}", frame.line);
  return function.empty() ? place : fmt::format("{} ({})", function, place);
}

/// With its last slash.
std::string_view folder_of_own_files(const std::vector<Frame>& frames) {
  std::optional<std::string_view> common;
  for (const Frame& frame : frames) {
    if (frame.library || !frame.file.starts_with('/')) continue;
    const std::string_view before = common.value_or(frame.file);
    common = std::string_view(before.begin(), std::ranges::mismatch(before, frame.file).in1);
  }
  const std::size_t slash = common.value_or("").rfind('/');
  return common && slash > 0 ? common->substr(0, slash + 1) : "";
}

}  // namespace

std::vector<Index> shown_parents(const Stacks& stacks) {
  std::vector<Index> parents, depths;
  for (const Index parent : stacks.parent) {
    const Index shown = parent != kNone && depths[parent] > kDeepestShownStack ? parents[parent] : parent;
    parents.push_back(shown);
    depths.push_back(shown == kNone ? 1 : depths[shown] + 1);
  }
  return parents;
}

std::string frame_caption(const Frame& frame) {
  std::string_view path = frame.file;
  for (const std::string_view folder : {"/site-packages/", "/dist-packages/", "/python3."}) {
    if (const std::size_t at = path.rfind(folder); at != std::string_view::npos && frame.library)
      path.remove_prefix(path.find('/', at + 1) + 1);
  }
  return caption_with_path(frame, path);
}

StackCaptions::StackCaptions(const Timeline& timeline)
    : stacks_(timeline.stacks), parents_(shown_parents(timeline.stacks)) {
  const std::string_view folder = folder_of_own_files(timeline.frames);
  for (const Frame& frame : timeline.frames) {
    const bool is_below = !frame.library && frame.file.starts_with(folder);
    of_frame_.push_back(is_below ? caption_with_path(frame, frame.file.substr(folder.size())) : frame_caption(frame));
  }
}

std::string StackCaptions::of(Index stack) const {
  return (parents_[stack] == stacks_.parent[stack] ? "" : "… ") + of_frame_[stacks_.frame[stack]];
}

std::string host_sample_title(const Timeline& timeline, const OwnCode& own, Index stack) {
  const Frame& last = timeline.frames[timeline.stacks.frame[stack]];
  const bool collects = last.file.empty() && last.function == kGarbageCollection;
  const Frame& frame = collects || own.frame(stack) == kNone ? last : timeline.frames[own.frame(stack)];
  return caption_with_path(frame, std::string_view(frame.file).substr(frame.file.find_last_of("/\\") + 1));
}

}  // namespace gpuwork
