// The stacks that one thread has met, by a hash of their frames.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "profiler/stacks/stack_table.hpp"

namespace gpuwork::stacks {

/// A loop meets its stacks in the same order each time, and has pushed a hash table's nodes out of the CPU's caches
/// when it comes back to them. So each stack names the one that followed it last time, and they lie side by side.
class KnownStacks {
 public:
  std::optional<StackId> find(std::uint64_t key) {
    if (entries_.empty()) return std::nullopt;
    if (entries_[last_].key == key) return entries_[last_].stack;
    std::uint32_t& next = entries_[last_].next;
    if (entries_[next].key != key) {
      const auto position = positions_.find(key);
      if (position == positions_.end()) return std::nullopt;
      next = position->second;
    }
    last_ = next;
    return entries_[last_].stack;
  }

  void add(std::uint64_t key, StackId stack) {
    positions_[key] = last_ = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back({key, stack});
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    std::uint64_t key = 0;
    StackId stack = 0;
    std::uint32_t next = 0;
  };

  std::vector<Entry> entries_;
  std::unordered_map<std::uint64_t, std::uint32_t> positions_;
  std::uint32_t last_ = 0;
};

}  // namespace gpuwork::stacks
