// Holds the cost of tracing to a share of the time, by saying when it may be on. It counts the records that pass it.
#pragma once

#include <atomic>

#include "profiler/capture/lasting_cost.hpp"

namespace gpuwork::capture {

/// The time in which the process runs earns credit, and tracing spends it. Tracing stops when the credit is spent, and
/// starts again when there is as much as its last stretch cost, if the job can afford the lasting cost. That is paid in
/// pauses too, which so earn less.
class CostLimit final : public journal::Sink {
 public:
  /// A limit must hold on a slow host too. Under PyTorch, a call with its stack has cost from 5 to 11 us.
  static constexpr Ns kCallNs = 13'000;
  /// Tracing gets this part of the limit even if the pauses cost all of it.
  static constexpr double kLeastPart = 1 - LastingCost::kMostPart;

  CostLimit(journal::Sink& sink, double percent) : sink_(sink), share_(percent / 100) {}

  void write(const journal::Record& record) override;
  /// Turning tracing on or off took this long.
  void add_switch(Ns took_ns) { spent_ns_ += took_ns; }
  void hear(Ns waited_ns) { lasting_.hear(waited_ns); }

  [[nodiscard]] bool allows() const { return allows_; }
  /// One thread calls these three. While it listens, it must hear of calls although tracing is off.
  [[nodiscard]] bool listens() const { return lasting_.listens(); }
  void update(Ns steady_ns, Ns process_cpu_ns);
  /// How soon the next update is due, if it would otherwise come after `usual_ns`.
  [[nodiscard]] Ns period_ns(Ns usual_ns) const;

 private:
  struct Stretch {
    Ns opened_ns = 0, run_ns = 0, cost_ns = 0;
    std::int64_t calls = 0;
  };

  /// Calls cannot be counted in a pause, so they are taken to come as often as in the stretch before it.
  [[nodiscard]] double share_in_pause() const;

  journal::Sink& sink_;
  const double share_;
  LastingCost lasting_{sink_, share_};
  std::atomic<Ns> spent_ns_{0};
  std::atomic<std::int64_t> calls_{0};
  std::atomic<bool> allows_{true};
  Ns started_ns_ = kNone, updated_ns_ = kNone, cpu_ns_ = 0, credit_ns_ = 0;
  Stretch stretch_;
};

}  // namespace gpuwork::capture
