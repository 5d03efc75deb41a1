#include "reports/model/stacks.hpp"

#include <algorithm>

namespace gpuwork {
namespace {

std::uint64_t stack_key(Index parent, Index frame) {
  return std::uint64_t{static_cast<std::uint32_t>(parent)} << 32U | static_cast<std::uint32_t>(frame);
}

}  // namespace

StackBuilder::StackBuilder(Timeline& timeline) : stacks_(&timeline.stacks), frames_(timeline.frames) {
  for (Index row = 0; row < std::ssize(*stacks_); ++row)
    known_.emplace(stack_key(stacks_->parent[row], stacks_->frame[row]), row);
}

Index StackBuilder::push(Index parent, Index frame) {
  const auto [known, added] = known_.try_emplace(stack_key(parent, frame));
  if (added) known->second = stacks_->add({frame, parent});
  return known->second;
}

std::vector<Index> frames_of(const Timeline& timeline, Index stack) {
  std::vector<Index> frames;
  for (; stack != kNone; stack = timeline.stacks.parent[stack]) frames.push_back(timeline.stacks.frame[stack]);
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace gpuwork
