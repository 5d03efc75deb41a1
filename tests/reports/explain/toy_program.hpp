// Makes the timeline of a CUDA program on an ideal machine, for tests.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <algorithm>
#include "reports/summary/summary.hpp"

namespace gpuwork::test {

inline constexpr Ns kUs = 1000;
inline constexpr std::int64_t kMB = 1'000'000;

/// A call takes 4 us, 1 us after the last. Work starts 6 us after its call or 1 us after the work before it.
/// Copies move 25 bytes a ns, or 5 from pageable memory. The host wakes 3 us after the work that it waits for.
class ToyProgram {
 public:
  ToyProgram();

  void host(Ns ns) { now_ += ns; }
  /// Later calls and samples have this stack, outermost frame first.
  void at(const std::vector<Frame>& frames);
  /// As `host`, and a sample covers the time.
  void sampled(Ns ns);
  void kernel(const std::string& name, Ns ns, Index stream = 0, std::int64_t blocks = 1000);
  void copy(CopyKind kind, MemoryKind memory, std::int64_t bytes, bool blocking = false, Index stream = 0);
  void wait();
  /// As `.item()` does.
  void read();
  /// Later calls come from this thread. Thread 1 is PyTorch's for autograd.
  void on_thread(Index thread) { thread_ = thread; }
  /// Keeps a stream busy with work that the trace does not hold.
  void hold(Ns ns, Index stream = 0) { free_at_[stream] = std::max(free_at_[stream], now_) + ns; }
  void wait_for(Index stream, Index other);
  void call(const std::string& name, Ns ns);
  void range(const std::string& name, const std::function<void()>& body, std::string_view domain = {});

  /// Normalized.
  [[nodiscard]] Run run() const;
  [[nodiscard]] RunExplanation explain() const { return summarize(run()).explanation; }
  /// From the first call to the end of all work.
  [[nodiscard]] Ns length() const;

  Run raw;

 private:
  Index add_call(const std::string& name, Ns end);
  Ns add_work(const Work& work, Ns ns, Index stream, std::int64_t bytes);

  Ns now_ = 0;
  Index thread_ = 0, stack_ = kNone;
  std::vector<Ns> free_at_;  ///< Streams 0 and 1 are of GPU 0, and stream 2 is of GPU 1.
  std::vector<Ns> engine_free_at_;
};

}  // namespace gpuwork::test
