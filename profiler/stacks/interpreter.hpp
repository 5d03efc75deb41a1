// The CPython in this process, if any: where its structures keep what, and the few functions that need no GIL.
#pragma once

#include <optional>
#include <stdexcept>

#include "profiler/stacks/memory.hpp"

namespace gpuwork::stacks {

/// Offsets in bytes, as in the headers of a 64-bit build with the GIL. 0 stands for a field that a version lacks, where
/// a comment says so.
struct PythonLayout {
  int minor = 0;
  // PyThreadState. The innermost frame is at `current`, or in the _PyCFrame that `cframe` points to.
  std::size_t cframe = 0, current = 0;  ///< `cframe` may be 0.
  // A frame. In 3.10 `instruction` is an index, and later a pointer.
  std::size_t previous = 0, code = 0, instruction = 0, owner = 0;  ///< `owner` may be 0.
  // PyCodeObject. Its instructions follow its `code_bytes`.
  std::size_t flags = 0, first_line = 0, file = 0, name = 0, line_table = 0, code_bytes = 0;
  std::size_t first_traceable = 0, version = 0;  ///< Both may be 0.
  // A string's letters follow a header of one of these sizes.
  std::size_t ascii_bytes = 0, compact_bytes = 0;
  // The collector's state in PyInterpreterState; or, from 3.13 on, where _PyRuntime says where that and its flag are.
  std::size_t collector = 0, collecting = 0;
};

class UnknownInterpreter : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Interpreter {
 public:
  /// None if the process has no Python. Throws UnknownInterpreter with a sentence for the user.
  static std::optional<Interpreter> find();

  /// 0 if the calling thread has never run Python. Once Python shuts down, it may point to freed memory.
  [[nodiscard]] Address this_thread() const { return reinterpret_cast<Address>(this_thread_()); }
  [[nodiscard]] bool shuts_down() const { return shuts_down_() != 0; }
  [[nodiscard]] bool collects_garbage(Address thread) const;

  PythonLayout layout;
  Address code_type = 0;

 private:
  void* (*this_thread_)() = nullptr;
  int (*shuts_down_)() = nullptr;
  Address runtime_ = 0;
};

}  // namespace gpuwork::stacks
