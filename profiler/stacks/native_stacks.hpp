// Finds a thread's own native stack. Each path through the code is unwound once, and from then on only recognised.
#pragma once

#include "profiler/stacks/memory.hpp"
#include "profiler/stacks/stack_table.hpp"

namespace gpuwork::stacks {

/// A return address, and where the stack holds it.
struct Return {
  Address address = 0, slot = 0;
};

/// Each thread has one of its own.
class NativeStacks {
 public:
  explicit NativeStacks(StackTable& table) : table_(table) {}

  /// Without the frames of the capture, CUPTI and the driver.
  [[gnu::noinline]] StackId of_this_thread();

 private:
  /// The paths that start at one stack pointer form a tree. A return address says how large its function's frame is,
  /// and so where the next one lies.
  struct Node {
    Address slot = 0;  ///< 0 at the end of a path.
    StackId stack = 0;
    std::vector<std::pair<Address, std::uint32_t>> next;  ///< By return address.
    std::uint32_t other = 0;  ///< The same place in the tree with another slot, since a few frames vary in size.
  };

  /// Adds the path that it has followed to `last_`, from the outside in.
  const Node* recognise(std::uint32_t node);
  void remember(Address start, std::span<const Return> path, StackId stack);
  std::uint32_t add_node(Address slot);
  StackId name(std::span<const Return> path);

  /// A loop around one call takes the same path again and again, and a list is checked faster than the tree is walked.
  struct {
    Address start = 0;
    std::vector<Return> path;
    StackId stack = 0;
  } last_;

  StackTable& table_;
  std::unordered_map<Address, std::uint32_t> roots_;
  std::vector<Node> nodes_{1};
  std::unordered_map<Address, FrameId> frames_;  // 0 for one that is left out.
};

}  // namespace gpuwork::stacks
