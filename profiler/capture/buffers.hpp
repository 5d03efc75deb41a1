// Lends CUPTI its activity buffers, within a bound.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <span>

namespace gpuwork::capture {

/// CUPTI holds a buffer back while one record in it is unfinished, so a buffer's size is what a crash can hide: 64 KiB
/// are about 250 launches. But each full buffer stalls a launch for some 50 us. So the size follows the program's rate.
class Buffers {
 public:
  static constexpr std::size_t kSmallBytes = 8 << 10;
  static constexpr std::size_t kMiddleBytes = 64 << 10;
  static constexpr std::size_t kLargeBytes = 256 << 10;
  static constexpr std::size_t kLimitBytes = 256 << 20;

  /// Zeroed and aligned. Empty beyond the bound: CUPTI then drops records and counts them.
  std::span<std::uint8_t> lend(std::size_t most_bytes = kLargeBytes) {
    ++requests_;
    const std::size_t wanted =
        std::min(std::max<std::size_t>((returned_lately_ + returned_before_) / 2, burst_bytes_), most_bytes);
    const std::size_t size = wanted >= kLargeBytes ? kLargeBytes : wanted >= kMiddleBytes ? kMiddleBytes : kSmallBytes;
    auto* memory = lent_bytes_ < kLimitBytes ? static_cast<std::uint8_t*>(std::calloc(1, size)) : nullptr;
    if (memory == nullptr) return {};
    lent_bytes_ += size;
    const std::scoped_lock lock(mutex_);
    lent_.push_back({memory, Clock::now()});
    return {memory, size};
  }

  void take_back(std::span<std::uint8_t> buffer, std::size_t used_bytes) {
    if (buffer.data() == nullptr) return;
    lent_bytes_ -= buffer.size();
    returned_lately_ += used_bytes;
    const std::scoped_lock lock(mutex_);
    const auto loan = std::ranges::find(lent_, buffer.data(), &Loan::memory);
    if (loan == lent_.begin()) oldest_returned_ = Clock::now();
    if (loan != lent_.end()) {
      if (2 * used_bytes > buffer.size() && Clock::now() - loan->time < kBurst) burst_bytes_ = 8 * buffer.size();
      lent_.erase(loan);
    }
    std::free(buffer.data());
  }

  /// Starts the next period over which the rate of records is judged.
  void next_period() {
    returned_before_ = returned_lately_.exchange(0);
    burst_bytes_ = 0;
  }

  [[nodiscard]] bool any_lent() const { return lent_bytes_ != 0; }
  [[nodiscard]] std::int64_t requests() const { return requests_; }

  /// How long the oldest buffer has been the oldest. In a long queue that moves, that stays short.
  [[nodiscard]] std::chrono::nanoseconds held_for() {
    const std::scoped_lock lock(mutex_);
    return lent_.empty() ? Clock::duration() : Clock::now() - std::max(lent_.front().time, oldest_returned_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  /// A buffer that fills this quickly shows a burst, long before the period's rate does.
  static constexpr std::chrono::milliseconds kBurst{15};

  struct Loan {
    std::uint8_t* memory = nullptr;
    Clock::time_point time;
  };

  std::mutex mutex_;
  std::deque<Loan> lent_;
  Clock::time_point oldest_returned_;
  std::atomic<std::size_t> lent_bytes_{0}, returned_lately_{0}, returned_before_{0}, burst_bytes_{0};
  std::atomic<std::int64_t> requests_{0};
};

}  // namespace gpuwork::capture
