// Judges whether a job can afford a second window under `--cost`, and warns if it cannot.
#pragma once

#include <atomic>
#include <optional>

#include "reports/journal/records.hpp"

namespace gpuwork::capture {

/// CUPTI takes its hooks out of launches and copies only after a window that began inside cuInit. Any later one leaves
/// them in for good. So before that, the job's calls are *heard*: counted by callbacks, which can be taken out again.
class LastingCost {
 public:
  /// What those hooks add to a call. Under PyTorch it has been from 1.7 to 3.1 us.
  static constexpr Ns kCallNs = 3'000;
  /// They may take this part of the limit, and the rest is for tracing.
  static constexpr double kMostPart = 0.75;
  /// Fewer are no sign that the job's work has begun.
  static constexpr std::int64_t kLeastCalls = 2'000;

  LastingCost(journal::Sink& sink, double share) : sink_(sink), share_(share) {}

  /// Any thread tells of its calls, in windows and while this listens. `waited_ns` is how long the GPU held it up.
  void hear(Ns waited_ns) {
    ++calls_;
    if (waited_ns != 0) waited_ns_ += waited_ns;
  }

  /// One thread calls the rest. `run_ns` is how long the process has run since its last call.
  ///
  /// In a pause, it starts to listen after a rest even if no window is due, so that a refusal is known early.
  bool permits_window(Ns run_ns, bool is_due);
  /// In a window. The job may have changed since the verdict.
  void review(Ns run_ns);
  [[nodiscard]] bool listens() const { return listens_; }

 private:
  static constexpr Ns kSpanNs = 1'000'000'000, kRestNs = 10 * kSpanNs;

  /// Of the spans in which the job has worked. The limit is an average, so earlier spans can outweigh an odd one.
  struct Heard {
    [[nodiscard]] double mean_share() const { return shares / static_cast<double>(1 + later_spans); }

    std::int64_t calls = 0, later_spans = 0;  // The first span is not counted, since the work may have begun in it.
    double shares = 0;
  };

  /// What the hooks would take of a span that has just ended, if the job worked in it.
  std::optional<double> finished_span(Ns run_ns);
  void refuse(double share);

  journal::Sink& sink_;
  const double share_;
  std::atomic<std::int64_t> calls_{0};
  std::atomic<Ns> waited_ns_{0};
  Ns span_ns_ = 0, rest_ns_ = kRestNs;
  Heard heard_;
  std::int64_t needed_spans_ = 1;
  bool listens_ = false, has_permitted_ = false, has_refused_ = false, has_regretted_ = false;
};

}  // namespace gpuwork::capture
