#include "profiler/capture/lasting_cost.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace gpuwork::capture {
namespace {

/// Each refusal doubles the evidence that is needed, up to this, and the rest before it is sought.
constexpr std::int64_t kMostSpans = 128;

/// A warning has no finer figure, so that those of a job's ranks are mostly one.
std::int64_t whole_percent(double share) { return std::llround(std::ceil(100 * share)); }

}  // namespace

std::optional<double> LastingCost::finished_span(Ns run_ns) {
  span_ns_ += run_ns;
  if (span_ns_ < kSpanNs) return std::nullopt;
  const Ns length_ns = std::exchange(span_ns_, 0);
  const std::int64_t calls = calls_.exchange(0);
  // A host that is far ahead of the GPU has the time to spare.
  const bool is_hidden = 2 * waited_ns_.exchange(0) >= length_ns;
  if (heard_.calls >= kLeastCalls && calls > 0) ++heard_.later_spans;
  heard_.calls += calls;
  if (heard_.calls < kLeastCalls || calls == 0) return std::nullopt;
  const double share = is_hidden ? 0 : static_cast<double>(calls * kCallNs) / static_cast<double>(length_ns);
  heard_.shares += share;
  return share;
}

bool LastingCost::permits_window(Ns run_ns, bool is_due) {
  if (has_permitted_) return true;
  if (!listens_) {
    rest_ns_ -= run_ns;
    listens_ = rest_ns_ <= 0 || (is_due && !has_refused_);
    calls_ = waited_ns_ = 0;
    heard_ = {};
  } else if (const std::optional<double> share = finished_span(run_ns)) {
    const double most = kMostPart * share_;
    if (std::min(*share, heard_.mean_share()) > most) refuse(*share);
    has_permitted_ = is_due && std::max(*share, heard_.mean_share()) <= most && heard_.later_spans >= needed_spans_;
    if (has_permitted_) listens_ = false;
  }
  return has_permitted_;
}

void LastingCost::refuse(double share) {
  listens_ = false;
  needed_spans_ = std::min(2 * needed_spans_, kMostSpans);
  rest_ns_ = needed_spans_ * kRestNs;
  if (std::exchange(has_refused_, true)) return;
  const std::int64_t enough = whole_percent(share / kMostPart);
  const std::string or_raise = enough <= 100 ? ", or raise it to " + std::to_string(enough) + " or more" : "";
  sink_.write(
      journal::Warning{{"Tracing stayed off after its first window, in a process that makes so many calls that a "
                        "second window would exceed --cost for good. To trace it, leave --cost out" +
                        or_raise + "."}});
}

void LastingCost::review(Ns run_ns) {
  if (!has_permitted_) return;
  const std::optional<double> share = finished_span(run_ns);
  if (!share || std::min(*share, heard_.mean_share()) <= share_ || std::exchange(has_regretted_, true)) return;
  sink_.write(
      journal::Warning{{"--cost may have been exceeded: after tracing had resumed, a process made so many calls that "
                        "it can lose up to " +
                        std::to_string(whole_percent(*share)) + "% even between windows."}});
}

}  // namespace gpuwork::capture
