#include "profiler/stacks/host_sampler.hpp"

#include <algorithm>
#include <utility>

namespace gpuwork::stacks {
namespace {

/// Looks are this part of a stretch's length apart, so that compiling for a minute leaves no million stacks.
constexpr int kLooksPerLength = 32;
constexpr Ns kLongestPauseNs = 50'000'000;
/// It bounds what a crash loses.
constexpr Ns kLongestSampleNs = 1'000'000'000;

}  // namespace

// Whatever changed between two looks is taken to have changed halfway.
void HostSampler::tick(std::int64_t now_ns, const std::atomic<std::uint64_t>& progress,
                       const std::function<StackId()>& look) {
  const auto is_quiet = [&] { return progress == progress_ && progress % 2 == 0; };
  const bool due = now_ns - looked_ns_ >= std::min((now_ns - quiet_since_ns_) / kLooksPerLength, kLongestPauseNs);
  const StackId stack = due && is_quiet() ? look() : 0;
  if (!is_quiet()) {
    end_stretch();
    progress_ = progress;
    quiet_since_ns_ = looked_ns_ = now_ns;
    open_.start.unix_ns = now_ns - kPeriodNs / 2;
  } else if (stack != 0) {
    if (open_.stack != stack || now_ns - open_.start.unix_ns > kLongestSampleNs)
      write_until(looked_ns_ + (now_ns - looked_ns_) / 2);
    open_.stack = stack;
    looked_ns_ = now_ns;
  }
  ticked_ns_ = now_ns;
}

void HostSampler::end_stretch() { write_until(ticked_ns_ + kPeriodNs / 2); }

void HostSampler::write_until(std::int64_t end_ns) {
  if (open_.stack == 0) return;
  open_.duration_ns = end_ns - open_.start.unix_ns;
  if (open_.duration_ns > 0) sink_.write(open_);
  open_.start.unix_ns = end_ns;
  open_.stack = 0;
}

}  // namespace gpuwork::stacks
