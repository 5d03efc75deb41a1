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
/// A graph's launch prepares each node that is traced.
constexpr Ns kGraphNodeNs = 2'000;

}  // namespace

void CostLimit::write(const journal::Record& record) {
  const auto* kernel = std::get_if<journal::Kernel>(&record);
  if (std::holds_alternative<journal::Call>(record)) spent_ns_ += kCallNs;
  if (kernel != nullptr && kernel->place.in_graph) spent_ns_ += kGraphNodeNs;
  sink_.write(record);
}

void CostLimit::update(Ns steady_ns, Ns process_cpu_ns) {
  if (updated_ns_ == kNone) updated_ns_ = opened_ns_ = steady_ns;
  const auto earned = [&](Ns ns) -> Ns { return std::llround(share_ * static_cast<double>(ns)); };
  const Ns spent = spent_ns_.exchange(0);
  const Ns gained = earned(std::min(steady_ns - std::exchange(updated_ns_, steady_ns),
                                    process_cpu_ns - std::exchange(cpu_ns_, process_cpu_ns)));
  credit_ns_ += gained - spent;
  stretch_ns_ += spent;
  if (!allows_) {
    // The last stretch may have been long and cheap.
    if (credit_ns_ < std::min(stretch_ns_, earned(kLongestSavingNs))) return;
    stretch_ns_ = 0;
    opened_ns_ = steady_ns;
    allows_ = true;
  }
  credit_ns_ = std::min(credit_ns_, earned(kLongestSavingNs));
  if (credit_ns_ < 0 && steady_ns - opened_ns_ >= kLeastStretchNs) allows_ = false;
}

}  // namespace gpuwork::capture
