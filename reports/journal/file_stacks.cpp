#include "reports/journal/file_stacks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/journal/binary.hpp"
#include "reports/journal/fragments.hpp"
#include "reports/model/library_code.hpp"

namespace gpuwork::journal {
namespace {

constexpr std::string_view kCodeFromText = "<string>";

/// nvcc gives each kernel a host function of the same name and line, which calls a stub with that name in its own.
bool is_stub_of(std::string_view stub, std::string_view function) {
  function = function.substr(0, function.find('<'));
  function.remove_prefix(function.rfind(':') + 1);
  return stub.find(fmt::format("{}{}", function.size(), function)) != std::string_view::npos ||
         stub.substr(0, stub.find('<')).ends_with(fmt::format("__device_stub_{}", function));
}

/// Such as cudaMemcpy, if the runtime was linked into the program.
bool is_runtime_function(const Frame& frame) {
  const std::string& name = frame.function;
  return frame.line == 0 && name.size() > 4 && name.starts_with("cuda") && name[4] >= 'A' && name[4] <= 'Z';
}

}  // namespace

RunStacks::RunStacks(Run& run) : run_(run), builder_(run.timeline) {}

RunStacks::~RunStacks() = default;

const Frame& RunStacks::last_frame(Index stack) const {
  return run_.timeline.frames[run_.timeline.stacks.frame[stack]];
}

Index RunStacks::push(Index parent, const PythonStack& stack) {
  Frame frame{std::string(stack.file.view), std::clamp<std::int64_t>(stack.line, 0, INT32_MAX),
              std::string(stack.function.view), stack.file.view.empty() || is_library_file(stack.file.view)};
  // Packages make code from text too, as for a data class. It is the user's under `python -c`, or if the user runs it.
  if (frame.file == kCodeFromText && parent != kNone && last_frame(parent).library) {
    frame.library = run_.timeline.frames[frames_of(run_.timeline, parent).front()].file != kCodeFromText;
  }
  return builder_.push(parent, frame);
}

Index RunStacks::push(Index parent, const NativeStack& stack) {
  const std::string path(stack.binary.view);
  std::unique_ptr<Binary>& binary = binaries_[{path, std::string(stack.stamp.view)}];
  if (!binary) {
    binary = std::make_unique<Binary>(path, stack.stamp.view);
    if (!binary->is_read() && !is_library_file(path)) {
      add_warning(run_, fmt::format("{} is missing or has changed since it ran, so its frames have no names.", path));
    }
  }
  for (Frame& frame : binary->frames_at(stack.address)) parent = push_native(parent, std::move(frame));
  return parent;
}

Index RunStacks::push_native(Index parent, Frame frame) {
  if (parent == kNone) return builder_.push(parent, frame);
  Frame caller = last_frame(parent);
  if (is_runtime_function(caller) && frame.line == 0) return parent;
  const bool stub = frame.function.find("__device_stub_") != std::string::npos;
  if (stub && !caller.library && is_stub_of(frame.function, caller.function)) {
    caller.library = true;
    parent = builder_.push(run_.timeline.stacks.parent[parent], caller);
  }
  frame.library = frame.library || stub || is_runtime_function(frame);
  return builder_.push(parent, frame);
}

Index RunStacks::join(Index outer, Index inner) {
  const auto [known, added] = joined_.try_emplace({outer, inner}, outer);
  if (added) {
    for (const Index frame : frames_of(run_.timeline, inner)) known->second = builder_.push(known->second, frame);
  }
  return known->second;
}

Index FileStacks::find(std::int64_t id) const {
  const auto found = of_id_.find(id);
  return found == of_id_.end() ? kNone : found->second;
}

Index FileStacks::of_call(std::int64_t correlation) const {
  const auto found = std::ranges::find(of_calls_, correlation, &std::pair<std::int64_t, Index>::first);
  return found == of_calls_.end() ? kNone : found->second;
}

void FileStacks::finish(CallLinks& links) {
  std::vector<Index>& stacks = timeline_.calls.stack;
  std::erase_if(of_calls_, [&](const auto& each) { return links.is_ambiguous(each.first); });
  for (const auto& [correlation, stack] : of_calls_) {
    if (const Index call = links.find(correlation); call != kNone && stacks[call] == kNone) stacks[call] = stack;
  }
  for (const auto& [operation, stack] : of_nodes_) {
    const Index call = timeline_.operations.call[operation];
    timeline_.operations.stack[operation] = stacks_.join(call == kNone ? kNone : stacks[call], stack);
  }
}

}  // namespace gpuwork::journal
