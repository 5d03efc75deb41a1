// Finds the functions of the driver that threads call one at a time.
#pragma once

#include <array>
#include <atomic>
#include <utility>

#include "profiler/capture/api_names.hpp"

namespace gpuwork::capture {

/// A thread is inside CUPTI for a moment before its call is seen here, so nothing proves that no call is under way.
/// But a thread that could be caught in that moment would far sooner have met another in one of many whole calls.
class LoneCalls {
 public:
  static constexpr std::int64_t kCallsAsProof = 1000;

  void enter(CUpti_CallbackId id) {
    entered = id;
    if (functions_[id].under_way++ > 0) functions_[id].has_overlapped = true;
  }

  /// Returns whether that many calls have ended since `start_again`, and no two calls have ever overlapped.
  bool leave(CUpti_CallbackId id) {
    if (std::exchange(entered, 0) != id) return false;
    Function& function = functions_[id];
    --function.under_way;
    return !function.has_overlapped && ++function.ended >= kCallsAsProof;
  }

  void start_again(CUpti_CallbackId id) { functions_[id].ended = 0; }
  [[nodiscard]] bool is_under_way(CUpti_CallbackId id) const { return functions_[id].under_way > 0; }

 private:
  struct Function {
    std::atomic<std::int64_t> under_way{0}, ended{0};
    std::atomic<bool> has_overlapped{false};
  };

  static inline thread_local CUpti_CallbackId entered = 0;
  std::array<Function, ApiNames::kIdLimit> functions_;
};

}  // namespace gpuwork::capture
