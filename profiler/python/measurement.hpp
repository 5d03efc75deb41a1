// One measurement's place among those of the process.
#pragma once

#include "profiler/python/callback.hpp"
#include "profiler/python/process_state.hpp"

namespace gpuwork::python {

/// A function that is being timed may time another, as Triton's autotuner does, and on any thread: PyTorch runs a
/// backward pass on one of its own. So whichever begins last runs to its end while the others wait.
class Measurement {
 public:
  /// Another measurement has run inside a call, so the samples so far are worthless.
  struct Disturbed : std::exception {};

  /// Takes the state's mutex, opens the GPUs and waits until they are idle.
  Measurement(ProcessState& state, Callback callback);
  ~Measurement();
  Measurement(const Measurement&) = delete;
  Measurement& operator=(const Measurement&) = delete;

  [[nodiscard]] bool is_nested() const { return state_.measurements.front() != this; }
  /// Otherwise the process holds CUPTI already.
  [[nodiscard]] bool must_borrow_cupti() const {
    return !state_.has_supervisor && !state_.recording_start && !is_nested();
  }

  /// Calls Python without the mutex. Inside `undisturbed`, it throws Disturbed.
  bool call(int position);

  /// Runs `work` again until no other measurement has come between. Throws InputError if one keeps coming.
  void undisturbed(const std::function<void()>& work);

 private:
  ProcessState& state_;
  const Callback callback_;
  std::unique_lock<std::mutex> lock_;
  bool sampling_ = false, disturbed_ = false;
};

}  // namespace gpuwork::python
