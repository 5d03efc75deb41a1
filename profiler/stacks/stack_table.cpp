#include "profiler/stacks/stack_table.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace gpuwork::stacks {

bool StackTable::is_full() {
  if (std::max(nodes_.size(), places_.size()) <= kMostStacks) return false;
  if (!std::exchange(said_full_, true)) {
    sink_.write(journal::Warning{{"A process had over " + std::to_string(kMostStacks) +
                                  " distinct stacks. Work from stacks that were new after that has no line."}});
  }
  return true;
}

FrameId StackTable::frame(Place place) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = frame_ids_.find(place); known != frame_ids_.end()) return known->second;
  if (is_full()) return 0;
  const auto added = frame_ids_.emplace(std::move(place), places_.size()).first;
  places_.push_back(&added->first);
  return added->second;
}

StackId StackTable::push(StackId outer, std::span<const FrameId> frames) {
  const std::scoped_lock lock(mutex_);
  for (const FrameId frame : std::views::reverse(frames)) {
    const std::uint64_t key = std::uint64_t{outer} << 32U | frame;
    if (const auto known = stack_ids_.find(key); known != stack_ids_.end()) {
      outer = known->second;
      continue;
    }
    if (frame == 0 || is_full()) return 0;
    const auto id = static_cast<StackId>(nodes_.size());
    nodes_.push_back({outer, frame});
    stack_ids_.emplace(key, id);
    if (const auto* python = std::get_if<PythonPlace>(places_[frame])) {
      sink_.write(journal::PythonStack{id, outer, {python->file}, {python->function}, python->line});
    } else {
      const auto& native = std::get<NativePlace>(*places_[frame]);
      sink_.write(journal::NativeStack{id, outer, {native.binary}, {native.stamp}, native.address});
    }
    outer = id;
  }
  return outer;
}

std::vector<FrameId> StackTable::frames_of(StackId stack) {
  const std::scoped_lock lock(mutex_);
  std::vector<FrameId> frames;
  for (; stack != 0; stack = nodes_[stack].parent) frames.push_back(nodes_[stack].frame);
  return frames;
}

StackId StackTable::inside(StackId origin, StackId stack) {
  const std::vector<FrameId> shared = frames_of(origin), frames = frames_of(stack);
  const auto own = std::mismatch(frames.rbegin(), frames.rend(), shared.rbegin(), shared.rend()).first;
  return push(0, {frames.begin(), own.base()});
}

std::vector<const Place*> StackTable::places_of(StackId stack) {
  const std::scoped_lock lock(mutex_);
  std::vector<const Place*> places;
  for (; stack != 0; stack = nodes_[stack].parent) places.push_back(places_[nodes_[stack].frame]);
  return places;
}

}  // namespace gpuwork::stacks
