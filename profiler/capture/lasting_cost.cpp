#include "profiler/capture/lasting_cost.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace gpuwork::capture {
namespace {

/// Each refusal doubles the evidence that is needed, up to this, and the rest before it is sought.
constexpr std::int64_t kMostSpans = 128, kRestPerSpan = 10;

std::string whole(double number) { return std::to_string(std::llround(number)); }

std::string calls_and_cost(double calls_per_s, double share) {
  return "the job made " + whole(calls_per_s) +
         " calls a second, and a second window slows each call for good. That can cost it up to " +
         whole(std::ceil(100 * share)) + "%.";
}

}  // namespace

std::optional<LastingCost::Span> LastingCost::finished_span(Ns run_ns) {
  span_ns_ += run_ns;
  if (span_ns_ < kSpanNs) return std::nullopt;
  const Ns length_ns = std::exchange(span_ns_, 0);
  const std::int64_t calls = calls_.exchange(0);
  const double calls_per_ns = static_cast<double>(calls) / static_cast<double>(length_ns);
  // A host that is far ahead of the GPU has the time to spare.
  const bool is_hidden = 2 * waited_ns_.exchange(0) >= length_ns;
  return Span{calls, calls_per_ns * 1e9, is_hidden ? 0 : calls_per_ns * kCallNs};
}

bool LastingCost::permits_window(Ns run_ns) {
  if (has_permitted_) return true;
  if (!listens_) {
    rest_ns_ -= run_ns;
    listens_ = rest_ns_ <= 0;
    calls_ = waited_ns_ = heard_calls_ = good_spans_ = 0;
  } else if (const std::optional<Span> span = finished_span(run_ns); span && span->share > kMostPart * share_) {
    refuse(*span);
  } else if (span) {
    if (heard_calls_ >= kLeastCalls && span->calls > 0) ++good_spans_;
    heard_calls_ += span->calls;
    has_permitted_ = good_spans_ >= needed_spans_;
    listens_ = !has_permitted_;
  }
  return has_permitted_;
}

void LastingCost::refuse(const Span& span) {
  listens_ = false;
  needed_spans_ = std::min(2 * needed_spans_, kMostSpans);
  rest_ns_ = needed_spans_ * kRestPerSpan * kSpanNs;
  if (std::exchange(has_refused_, true)) return;
  const double enough = std::ceil(100 * span.share / kMostPart);
  const std::string or_raise = enough < 100 ? ", or raise it to " + whole(enough) + " or more" : "";
  sink_.write(journal::Warning{
      {"Tracing stayed off after its first window, to keep to --cost: " + calls_and_cost(span.calls_per_s, span.share) +
       " To trace it, leave --cost out" + or_raise + "."}});
}

void LastingCost::review(Ns run_ns) {
  if (!has_permitted_) return;
  const std::optional<Span> span = finished_span(run_ns);
  if (!span || span->share <= share_ || std::exchange(has_regretted_, true)) return;
  sink_.write(journal::Warning{
      {"--cost may have been exceeded: after tracing had resumed, " + calls_and_cost(span->calls_per_s, span->share)}});
}

}  // namespace gpuwork::capture
