#include "profiler/python/measurement.hpp"

#include <utility>

#include "reports/base/error.hpp"

namespace gpuwork::python {

Measurement::Measurement(ProcessState& state, Callback callback)
    : state_(state), callback_(callback), lock_(state.mutex) {
  state.open_gpus();
  state.wait_for_gpus();
  if (!state.measurements.empty() && state.measurements.back()->sampling_) {
    state.measurements.back()->disturbed_ = true;
    gpuwork_capture_v1()->end_trace();
  }
  state.measurements.push_back(this);
}

Measurement::~Measurement() {
  state_.measurements.pop_back();
  state_.measurement_ended.notify_all();
}

bool Measurement::call(int position) {
  const auto resume = [this] {
    lock_.lock();
    state_.measurement_ended.wait(lock_, [this] { return state_.measurements.back() == this; });
  };
  bool answer = false;
  lock_.unlock();
  try {
    answer = callback_(position);
  } catch (const CallFailed&) {
    resume();
    throw;
  }
  resume();
  if (std::exchange(disturbed_, false)) throw Disturbed();
  return answer;
}

void Measurement::undisturbed(const std::function<void()>& work) {
  constexpr int kMostTries = 5;
  sampling_ = true;
  for (int tries = 1; sampling_; ++tries) {
    try {
      work();
      sampling_ = false;
    } catch (const Disturbed&) {
      if (tries < kMostTries) continue;
      throw InputError(
          "another measurement keeps running inside this one: the function tunes or times something in every call, "
          "or another thread does");
    }
  }
}

}  // namespace gpuwork::python
