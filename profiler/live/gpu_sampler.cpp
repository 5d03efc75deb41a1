#include "profiler/live/gpu_sampler.hpp"

#include <fmt/core.h>

#include <utility>

#include "reports/base/quantity.hpp"

namespace gpuwork::live {

GpuSampler::GpuSampler(const capture::Cupti& cupti, std::size_t ordinal, const std::string& uuid, Ns interval_ns,
                       journal::Sink& sink)
    : cupti_(cupti),
      ordinal_(ordinal),
      uuid_(uuid),
      interval_ns_(interval_ns),
      sink_(sink),
      chip_(identify_sampled_chip(cupti, ordinal)),
      metrics_(cupti, chip_),
      merger_(sink, uuid) {
  start();
}

void GpuSampler::start() {
  session_.reset();
  started_ns_ = journal::now().unix_ns;
  is_new_ = true;
  session_.emplace(cupti_, ordinal_, chip_, metrics_.set(), interval_ns_);
}

bool GpuSampler::collect() {
  try {
    take_batch();
  } catch (const std::exception& error) {
    session_.reset();
    const bool refused = dynamic_cast<const counters::CallError*>(&error) != nullptr;
    report(fmt::format("Live counters ended early: {}.{}", error.what(),
                       refused ? " Another profiler, or --source, may have taken the hardware." : ""),
           true);
  }
  merger_.flush();
  return session_.has_value();
}

void GpuSampler::take_batch() {
  constexpr Ns kClockSlackNs = 1'000'000'000;
  const PmSession::Batch batch = session_->decode(image_);
  const std::size_t size = batch.times.size();
  const Interval plausible{started_ns_ - kClockSlackNs, journal::now().unix_ns + kClockSlackNs};
  // A session's first sample holds the time in which it was set up.
  const std::size_t first = size > 0 && std::exchange(is_new_, false) ? 1 : 0;
  // Before the slow part, so that the new session samples meanwhile.
  if (batch.overflowed || (too_slow_ && size > PmSession::kRoom / 4)) slow_down(batch.overflowed);
  const auto began = std::chrono::steady_clock::now();
  Ns sampled_ns = 0;
  for (std::size_t sample = first; sample < size; ++sample) {
    const Interval time = batch.times[sample];
    if (time.start < plausible.start || time.end > plausible.end || time.end <= time.start) continue;
    merger_.add(time, metrics_.evaluate(image_, sample));
    sampled_ns += time.length();
  }
  too_slow_ = !is_new_ && std::chrono::steady_clock::now() - began > std::chrono::nanoseconds(sampled_ns / 10 * 9);
  if (sampled_ns == 0 && size > 2 && batch.times.back().end != 0) {
    throw capture::CuptiError(fmt::format("CUPTI gave a sample the time {} to {}, while the wall clock read {}",
                                          batch.times.back().start, batch.times.back().end, journal::now().unix_ns));
  }
}

void GpuSampler::slow_down(bool lost) {
  constexpr Ns kLongestNs = 100'000'000;
  if (interval_ns_ > kLongestNs) throw capture::CuptiError("cuptiPmSamplingDecodeData overflows at any interval");
  interval_ns_ *= 2;
  report(fmt::format("Live counters {}, and went on after a gap at an interval of {}; --live-interval sets that from "
                     "the start.",
                     lost ? "overflowed" : "could not keep up", format_duration(static_cast<double>(interval_ns_))),
         lost);
  start();
}

void GpuSampler::report(const std::string& text, bool lost) {
  sink_.write(journal::LiveProblem{{uuid_}, {text}, lost});
}

}  // namespace gpuwork::live
