// Reads Python's frames without the GIL, and remembers what they stand for.
#pragma once

#include <atomic>

#include "profiler/stacks/interpreter.hpp"
#include "profiler/stacks/known_stacks.hpp"

namespace gpuwork::stacks {

/// Another thread's stack as it was read, with the words of memory that led to it.
struct Sighting {
  StackId stack = 0;
  Address thread = 0;
  std::vector<Address> addresses, words;
  bool stays_mapped = false;  ///< The addresses can be read plainly.
  std::int64_t codes_seen = 0;
};

/// What a thread tells others of itself at each call.
struct PythonThread {
  std::atomic<Address> state{0};
  std::atomic<Address> outermost_frame{0};
  bool is_main = false;
};

/// What the readers of a process share.
struct PythonProcess {
  Interpreter interpreter;
  StackTable& table;
  /// Rises when a reader meets new code, which may lie where freed code lay.
  std::atomic<std::int64_t> codes_seen{0};
};

/// Each thread that reads has one of its own.
class PythonStacks {
 public:
  explicit PythonStacks(PythonProcess& process) : process_(process), layout_(process.interpreter.layout) {}

  /// The calling thread's frames inside `outer`. `thread` is its state.
  StackId of_this_thread(Address thread, StackId outer);
  /// Of the last stack that was read, or 0.
  [[nodiscard]] Address outermost_frame() const { return sites_.empty() ? 0 : sites_.back().frame; }
  /// Brings a sighting of a thread up to date, which is cheap if that has not moved. Its stack is none if it could not
  /// be read.
  void look_at(const PythonThread& thread, Sighting& sighting);

 private:
  struct Site {
    Address frame = 0, code = 0;
    std::int64_t offset = 0;  ///< Of the instruction.
    std::uint8_t owner = 0;
    std::uint64_t key = 0;  ///< Differs for other code at the same address.
  };

  bool walk(auto& memory, Address innermost, const auto& follow);
  std::uint64_t identity_of(auto& memory, Address code) const;
  StackId name_sites(auto& memory, StackId outer);
  [[gnu::cold, gnu::noinline]] StackId name_new_stack(auto& memory, StackId outer, std::uint64_t key);
  [[gnu::cold, gnu::noinline]] StackId of_ending_thread(Address thread, StackId outer);
  std::optional<FrameId> name_site(auto& memory, const Site& site);
  bool walk_anew(CheckedMemory& memory, Address thread, Sighting& sighting);
  [[nodiscard]] bool has_not_moved(const Sighting& sighting);
  [[nodiscard]] bool has_same_words(const Sighting& sighting);
  [[nodiscard]] bool lies_in_first_chunk() const;

  PythonProcess& process_;
  const PythonLayout layout_;
  std::vector<Site> sites_;  // Of the last walk, innermost first.
  std::vector<Address> words_;
  KnownStacks stacks_;
  std::unordered_map<std::uint64_t, std::optional<FrameId>> frames_;  // Empty for one that tracebacks leave out.
};

}  // namespace gpuwork::stacks
