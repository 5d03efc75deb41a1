// Numbers each distinct frame and stack of a process, and writes each stack to the journal once.
#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "reports/journal/records.hpp"

namespace gpuwork::stacks {

/// Both count from 1, and 0 is none.
using FrameId = std::uint32_t;
using StackId = std::uint32_t;

struct PythonPlace {
  std::string file, function;
  std::int64_t line = 0;

  auto operator<=>(const PythonPlace&) const = default;
};

struct NativePlace {
  std::string binary, stamp;
  std::int64_t address = 0;

  auto operator<=>(const NativePlace&) const = default;
};

using Place = std::variant<PythonPlace, NativePlace>;

/// Any thread may use it. Once it is full it says so in the journal, and a stack that is new is none.
class StackTable {
 public:
  static constexpr std::size_t kMostStacks = 500'000;

  explicit StackTable(journal::Sink& sink) : sink_(sink) {}

  FrameId frame(Place place);
  /// The frames, innermost first, inside `outer`.
  StackId push(StackId outer, std::span<const FrameId> frames);
  /// What is left of `stack` without the outer frames that it shares with `origin`.
  StackId inside(StackId origin, StackId stack);
  /// Innermost first. They last as long as the table.
  std::vector<const Place*> places_of(StackId stack);

 private:
  struct Node {
    StackId parent = 0;
    FrameId frame = 0;
  };

  std::vector<FrameId> frames_of(StackId stack);
  bool is_full();

  journal::Sink& sink_;
  std::mutex mutex_;
  std::map<Place, FrameId> frame_ids_;
  std::vector<const Place*> places_{nullptr};
  std::unordered_map<std::uint64_t, StackId> stack_ids_;
  std::vector<Node> nodes_{Node{}};
  bool said_full_ = false;
};

}  // namespace gpuwork::stacks
