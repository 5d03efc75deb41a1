// Turns the stacks of one process's file into the timeline's.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "reports/journal/links.hpp"
#include "reports/journal/records.hpp"
#include "reports/model/run.hpp"
#include "reports/model/stacks.hpp"

namespace gpuwork::journal {

class Binary;

/// What the files of one journal share: the run's stacks, and the binaries that have been opened.
class RunStacks {
 public:
  explicit RunStacks(Run& run);
  ~RunStacks();
  RunStacks(const RunStacks&) = delete;
  RunStacks& operator=(const RunStacks&) = delete;

  Index push(Index parent, const PythonStack& stack);
  Index push(Index parent, const NativeStack& stack);
  /// The frames of `inner` inside `outer`.
  Index join(Index outer, Index inner);

 private:
  [[nodiscard]] const Frame& last_frame(Index stack) const;
  Index push_native(Index parent, Frame frame);

  Run& run_;
  StackBuilder builder_;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Binary>> binaries_;  // By path and stamp.
  std::map<std::pair<Index, Index>, Index> joined_;
};

class FileStacks {
 public:
  FileStacks(RunStacks& stacks, Timeline& timeline) : stacks_(stacks), timeline_(timeline) {}

  void add(const auto& frame) { of_id_[frame.id] = stacks_.push(find(frame.parent), frame); }
  void add(const CallStack& call) { of_calls_.emplace_back(call.call.id, find(call.stack)); }
  void add_node(Index operation, std::int64_t id) { of_nodes_.emplace_back(operation, find(id)); }
  /// kNone for an id whose record was lost.
  [[nodiscard]] Index find(std::int64_t id) const;

  /// Also of a call that has no record. It is slow.
  [[nodiscard]] Index of_call(std::int64_t correlation) const;

  /// Call it once the operations have their calls.
  void finish(CallLinks& links);

 private:
  RunStacks& stacks_;
  Timeline& timeline_;
  std::unordered_map<std::int64_t, Index> of_id_;
  std::vector<std::pair<std::int64_t, Index>> of_calls_;
  std::vector<std::pair<Index, Index>> of_nodes_;
};

}  // namespace gpuwork::journal
