#include "profiler/stacks/native_stacks.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <filesystem>

#include "reports/journal/file_stamp.hpp"

namespace gpuwork::stacks {
namespace {

constexpr std::size_t kDeepestUnwinding = 512, kMostNodes = 100'000;
/// Arm signs a return address in the bits above these.
constexpr Address kAddressBits = (Address{1} << 48U) - 1;

Address return_address_in(Address slot) { return peek(slot) & kAddressBits; }

struct Unwinding {
  Address inner_end = 0;  ///< Of the frame that was last passed.
  std::vector<Return> path;
};

// The unwinder gives a frame's stack pointer. The function that it has called keeps the return address below that.
_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* state) {
  auto& [inner_end, path] = *static_cast<Unwinding*>(state);
  const Address address = _Unwind_GetIP(context), end = _Unwind_GetCFA(context);
  if (address == 0 || path.size() == kDeepestUnwinding) return _URC_END_OF_STACK;
  if (end <= inner_end) return path.empty() ? _URC_NO_REASON : _URC_END_OF_STACK;
  // A signal's handler may run on another stack.
  int is_interrupted = 0;
  _Unwind_GetIPInfo(context, &is_interrupted);
  if (is_interrupted != 0) return _URC_END_OF_STACK;
  Address slot = end - sizeof slot;
  while (slot >= inner_end && return_address_in(slot) != address) slot -= sizeof slot;
  if (slot >= inner_end) path.push_back({address, slot});
  inner_end = end;
  return _URC_NO_REASON;
}

struct Loaded {
  Address address = 0, bias = 0;
  const char* name = nullptr;
};

int find_binary(dl_phdr_info* binary, std::size_t /*size*/, void* state) {
  auto& loaded = *static_cast<Loaded*>(state);
  for (const auto& segment : std::span(binary->dlpi_phdr, binary->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || loaded.address - binary->dlpi_addr - segment.p_vaddr >= segment.p_memsz) continue;
    loaded.bias = binary->dlpi_addr;
    loaded.name = binary->dlpi_name[0] == '\0' ? "/proc/self/exe" : binary->dlpi_name;
    return 1;
  }
  return 0;
}

/// None for code that is in no file, or on the way from the program to the recorder.
std::optional<NativePlace> place_of(Address return_address) {
  Loaded loaded{return_address - 1};
  if (dl_iterate_phdr(find_binary, &loaded) == 0) return std::nullopt;
  const std::string file = std::filesystem::path(loaded.name).filename();
  for (const char* own : {"libgpuwork_capture.so", "libcupti.so", "libcuda.so"}) {
    if (file.starts_with(own)) return std::nullopt;
  }
  std::error_code error;
  const std::string path = std::filesystem::canonical(loaded.name, error);
  return NativePlace{error ? loaded.name : path, journal::stamp_of_file(loaded.name),
                     static_cast<std::int64_t>(loaded.address - loaded.bias)};
}

}  // namespace

StackId NativeStacks::of_this_thread() {
  const auto start = reinterpret_cast<Address>(__builtin_frame_address(0));
  // From the inside out, since only a return address that matches shows that the next slot is inside the stack.
  const auto holds = [](const Return& each) { return return_address_in(each.slot) == each.address; };
  if (start == last_.start && std::all_of(last_.path.rbegin(), last_.path.rend(), holds)) return last_.stack;
  last_.start = 0;
  last_.path.clear();
  if (const auto root = roots_.find(start); root != roots_.end()) {
    if (const Node* end = recognise(root->second)) {
      last_.start = start;
      return last_.stack = end->stack;
    }
  }
  Unwinding unwinding{.inner_end = start};
  unwinding.path.reserve(kDeepestUnwinding);  // Nothing may be thrown through the unwinder.
  _Unwind_Backtrace(add_frame, &unwinding);
  const StackId stack = name(unwinding.path);
  remember(start, unwinding.path, stack);
  return stack;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than a path.
const NativeStacks::Node* NativeStacks::recognise(std::uint32_t node) {
  for (; node != 0; node = nodes_[node].other) {
    const Node& here = nodes_[node];
    if (here.slot == 0) return &here;
    const Address address = return_address_in(here.slot);
    const auto next = std::ranges::lower_bound(here.next, std::pair(address, 0U));
    if (next == here.next.end() || next->first != address) continue;
    if (const Node* end = recognise(next->second)) {
      last_.path.push_back({address, here.slot});
      return end;
    }
  }
  return nullptr;
}

std::uint32_t NativeStacks::add_node(Address slot) {
  nodes_.push_back({.slot = slot});
  return static_cast<std::uint32_t>(nodes_.size() - 1);
}

void NativeStacks::remember(Address start, std::span<const Return> path, StackId stack) {
  if (nodes_.size() > kMostNodes) {
    roots_.clear();
    nodes_.resize(1);
  }
  const auto slot_at = [&](std::size_t depth) { return depth < path.size() ? path[depth].slot : 0; };
  if (!roots_.contains(start)) roots_[start] = add_node(slot_at(0));
  std::uint32_t node = roots_[start];
  for (std::size_t depth = 0;; ++depth) {
    for (; nodes_[node].slot != slot_at(depth); node = nodes_[node].other) {
      if (nodes_[node].other != 0) continue;
      const std::uint32_t added = add_node(slot_at(depth));
      nodes_[node].other = added;
    }
    if (depth == path.size()) break;
    const std::pair key(path[depth].address, 0U);
    const auto position = std::ranges::lower_bound(nodes_[node].next, key) - nodes_[node].next.begin();
    if (position == std::ssize(nodes_[node].next) || nodes_[node].next[position].first != key.first) {
      const std::uint32_t added = add_node(slot_at(depth + 1));
      nodes_[node].next.emplace(nodes_[node].next.begin() + position, key.first, added);
    }
    node = nodes_[node].next[position].second;
  }
  nodes_[node].stack = stack;
}

StackId NativeStacks::name(std::span<const Return> path) {
  std::vector<FrameId> frames;
  for (const Return& each : path) {
    auto known = frames_.find(each.address);
    if (known == frames_.end()) {
      std::optional<NativePlace> place = place_of(each.address);
      const FrameId frame = place ? table_.frame(std::move(*place)) : 0;
      if (place && frame == 0) return 0;
      known = frames_.emplace(each.address, frame).first;
    }
    if (known->second != 0) frames.push_back(known->second);
  }
  return table_.push(0, frames);
}

}  // namespace gpuwork::stacks
