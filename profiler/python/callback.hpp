// How the library calls back into Python. python/gpuwork/_native.py is the other side.
#pragma once

#include <exception>

namespace gpuwork::python {

/// Python has raised an exception, and keeps it until the library has returned.
struct CallFailed : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "the function raised an exception"; }
};

class Callback {
 public:
  /// Takes the position of one of the request's functions.
  using Function = int (*)(int);

  explicit Callback(Function function) : function_(function) {}

  /// Returns whether the function returned anything but False. Throws CallFailed.
  bool operator()(int position) const {
    // ctypes returns an arbitrary number if an exception escapes, so only these two are answers.
    constexpr int kTrue = 0x67707531, kFalse = 0x67707530;
    const int answer = function_(position);
    if (answer != kTrue && answer != kFalse) throw CallFailed();
    return answer == kTrue;
  }

 private:
  Function function_;
};

}  // namespace gpuwork::python
