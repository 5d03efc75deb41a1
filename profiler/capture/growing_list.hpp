// A list for any thread that only grows, and so needs no lock, which a fork could leave held.
#pragma once

#include <atomic>
#include <utility>

namespace gpuwork::capture {

/// Its values are never freed.
template <class Value>
class GrowingList {
 public:
  template <class... Arguments>
  Value& add(Arguments&&... arguments) {
    auto* node = new Node{Value(std::forward<Arguments>(arguments)...)};
    while (!latest_.compare_exchange_weak(node->earlier, node)) {
    }
    return node->value;
  }

  /// From the latest to the earliest.
  void each(const auto& visit) const {
    for (Node* node = latest_; node != nullptr; node = node->earlier) visit(node->value);
  }

  /// These are null if no value fits.
  Value* latest(const auto& fits) const {
    Node* node = latest_;
    while (node != nullptr && !fits(node->value)) node = node->earlier;
    return node != nullptr ? &node->value : nullptr;
  }
  Value* earliest(const auto& fits) const {
    Value* found = nullptr;
    each([&](Value& value) { found = fits(value) ? &value : found; });
    return found;
  }

 private:
  struct Node {
    Value value;
    Node* earlier = nullptr;
  };
  std::atomic<Node*> latest_{nullptr};
};

}  // namespace gpuwork::capture
