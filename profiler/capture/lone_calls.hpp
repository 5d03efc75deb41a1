// Finds the functions of the driver that threads call one at a time.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "profiler/capture/api_names.hpp"

namespace gpuwork::capture {

/// A thread is inside CUPTI for a moment before its call is seen here, so nothing proves that no call is under way.
/// But a thread that could be caught in that moment would far sooner have met another in one of many whole calls.
/// Where no two calls of any functions have met, each call speaks for all functions, the rare ones too.
class LoneCalls {
 public:
  static constexpr std::int64_t kCallsAsProof = 1000;

  void enter(CUpti_CallbackId id) {
    entered = id;
    functions_[id].own.enter();
    all_.enter();
  }

  /// Returns whether that many calls have ended since `start_again`, of which no two have ever overlapped.
  bool leave(CUpti_CallbackId id) {
    if (std::exchange(entered, 0) != id) return false;
    Function& function = functions_[id];
    return std::max(function.own.leave(), all_.leave() - function.all_ended_before) >= kCallsAsProof;
  }

  void start_again(CUpti_CallbackId id) {
    functions_[id].own.ended = 0;
    functions_[id].all_ended_before = all_.ended.load();
  }

  [[nodiscard]] bool is_under_way(CUpti_CallbackId id) const { return functions_[id].own.under_way > 0; }

 private:
  struct Calls {
    void enter() {
      if (under_way++ > 0) has_overlapped = true;
    }
    /// Returns how many have ended, or 0 once two have overlapped.
    std::int64_t leave() {
      --under_way;
      return has_overlapped ? 0 : ++ended;
    }

    std::atomic<std::int64_t> under_way{0}, ended{0};
    std::atomic<bool> has_overlapped{false};
  };

  struct Function {
    Calls own;
    std::atomic<std::int64_t> all_ended_before{0};
  };

  static inline thread_local CUpti_CallbackId entered = 0;
  Calls all_;
  std::array<Function, ApiNames::kIdLimit> functions_;
};

}  // namespace gpuwork::capture
