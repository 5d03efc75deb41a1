// Keeps the program's threads out of their launches for a moment.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace gpuwork::capture {

class LaunchGate {
 public:
  /// Waits while the gate is shut.
  void enter() {
    for (++inside_; shut_; ++inside_) {
      --inside_;
      shut_.wait(true);
    }
    has_entered = true;
  }

  void leave() {
    if (std::exchange(has_entered, false)) --inside_;
  }

  /// Does `work` once no other thread is inside. A launch may block until another thread has launched, so after
  /// `patience` it is done anyway, and the result is false. One thread at a time calls it.
  bool while_empty(std::chrono::nanoseconds patience, const auto& work) {
    const Shut shut(shut_);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    const auto is_empty = [&] { return inside_ == (has_entered ? 1 : 0); };
    bool emptied = is_empty();
    for (; !emptied && std::chrono::steady_clock::now() < deadline; emptied = is_empty())
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    work();
    return emptied;
  }

 private:
  class Shut {
   public:
    explicit Shut(std::atomic<bool>& flag) : flag_(flag) { flag_ = true; }
    Shut(const Shut&) = delete;
    Shut& operator=(const Shut&) = delete;
    ~Shut() {
      flag_ = false;
      flag_.notify_all();
    }

   private:
    std::atomic<bool>& flag_;
  };

  static inline thread_local bool has_entered = false;
  std::atomic<int> inside_{0};
  std::atomic<bool> shut_{false};
};

}  // namespace gpuwork::capture
