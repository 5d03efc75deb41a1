#include "profiler/capture/cost_limit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpuwork::capture {
namespace {

/// A shorter stretch would hold few whole steps.
constexpr Ns kLeastStretchNs = 200'000'000;
/// A quiet spell must not pay for a long costly one.
constexpr Ns kLongestSavingNs = 5'000'000'000;
/// What is spent beyond the credit between two updates is repaid by a longer pause. A short run ends before that, so
/// updates are closer at first.
constexpr Ns kEarlyPeriodNs = 20'000'000;
/// A graph's launch prepares each node that is traced.
constexpr Ns kGraphNodeNs = 2'000;

}  // namespace

void CostLimit::write(const journal::Record& record) {
  const auto* kernel = std::get_if<journal::Kernel>(&record);
  if (std::holds_alternative<journal::Call>(record)) ++calls_;
  if (kernel != nullptr && kernel->place.in_graph) spent_ns_ += kGraphNodeNs;
  sink_.write(record);
}

double CostLimit::share_in_pause() const {
  // The first stretch holds the start-up, and so tells nothing of how often calls come.
  if (stretch_.opened_ns == started_ns_) return kLeastPart * share_;
  const double lasting = static_cast<double>(stretch_.calls * LastingCost::kCallNs) /
                         static_cast<double>(std::max<Ns>(stretch_.run_ns, 1));
  return std::max(share_ - lasting, kLeastPart * share_);
}

void CostLimit::update(Ns steady_ns, Ns process_cpu_ns) {
  if (updated_ns_ == kNone) started_ns_ = updated_ns_ = stretch_.opened_ns = steady_ns;
  const auto part_of = [](Ns ns, double share) -> Ns { return std::llround(share * static_cast<double>(ns)); };
  const Ns run_ns = std::min(steady_ns - std::exchange(updated_ns_, steady_ns),
                             process_cpu_ns - std::exchange(cpu_ns_, process_cpu_ns));
  const std::int64_t calls = calls_.exchange(0);
  const Ns spent_ns = spent_ns_.exchange(0) + calls * kCallNs, most_credit_ns = part_of(kLongestSavingNs, share_);
  stretch_.calls += calls;
  stretch_.cost_ns += spent_ns;
  if (allows_) {
    stretch_.run_ns += run_ns;
    lasting_.review(run_ns);
  }
  credit_ns_ += part_of(run_ns, allows_ ? share_ : share_in_pause()) - spent_ns;
  if (!allows_) {
    // The last stretch may have been long and cheap.
    const bool is_due = credit_ns_ >= std::min(stretch_.cost_ns, most_credit_ns);
    if (!lasting_.permits_window(run_ns, is_due) || !is_due) return;
    stretch_ = {.opened_ns = steady_ns};
    allows_ = true;
  }
  credit_ns_ = std::min(credit_ns_, most_credit_ns);
  if (credit_ns_ < 0 && steady_ns - stretch_.opened_ns >= kLeastStretchNs) allows_ = false;
}

Ns CostLimit::period_ns(Ns usual_ns) const {
  const bool is_early = started_ns_ != kNone && updated_ns_ - started_ns_ < kLongestSavingNs;
  return allows_ && is_early ? std::min(kEarlyPeriodNs, usual_ns) : usual_ns;
}

}  // namespace gpuwork::capture
