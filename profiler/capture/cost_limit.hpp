// Holds the cost of tracing to a share of the time, by saying when it may be on. It counts the records that pass it.
#pragma once

#include <atomic>

#include "reports/journal/records.hpp"

namespace gpuwork::capture {

/// The time in which the process runs earns credit, and tracing spends it. Tracing stops when the credit is spent, and
/// starts again when there is as much as its last stretch cost.
class CostLimit final : public journal::Sink {
 public:
  /// A limit must hold on a slow host too. Under PyTorch, a call with its stack has cost from 5 to 11 us.
  static constexpr Ns kCallNs = 13'000;

  CostLimit(journal::Sink& sink, double percent) : sink_(sink), share_(percent / 100) {}

  void write(const journal::Record& record) override;
  /// Turning tracing on or off took this long.
  void add_switch(Ns took_ns) { spent_ns_ += took_ns; }

  [[nodiscard]] bool allows() const { return allows_; }
  /// One thread calls it, about every tenth of a second.
  void update(Ns steady_ns, Ns process_cpu_ns);

 private:
  journal::Sink& sink_;
  const double share_;
  std::atomic<Ns> spent_ns_{0};
  std::atomic<bool> allows_{true};
  Ns updated_ns_ = kNone, opened_ns_ = kNone, cpu_ns_ = 0, credit_ns_ = 0, stretch_ns_ = 0;
};

}  // namespace gpuwork::capture
