#include "reports/model/own_code.hpp"

#include <algorithm>

#include "reports/base/pattern.hpp"

namespace gpuwork {

bool CodeBoundary::owns(const Frame& frame) const {
  const auto fits = [&](const std::string& part) { return fits_pattern("*" + part + "*", frame.file); };
  return (!frame.library || std::ranges::any_of(own, fits)) && std::ranges::none_of(library, fits);
}

OwnCode::OwnCode(const Timeline& timeline, const CodeBoundary& boundary) : timeline_(timeline) {
  for (const Frame& each : timeline.frames) is_own_.push_back(boundary.owns(each));
  const auto has_line = [&](Index stack) { return stack != kNone && timeline.frames[frame_at(stack)].line > 0; };
  for (Index stack = 0; stack < std::ssize(timeline.stacks); ++stack) {
    const Index parent = timeline.stacks.parent[stack];
    const Index outer = parent == kNone ? kNone : own_[parent];
    const bool takes_over = is_own_[frame_at(stack)] && (has_line(stack) || !has_line(outer));
    own_.push_back(takes_over ? stack : outer);
    callee_.push_back(takes_over || outer == kNone ? kNone : outer == parent ? stack : callee_[parent]);
  }
}

}  // namespace gpuwork
