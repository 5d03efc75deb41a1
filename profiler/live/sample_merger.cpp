#include "profiler/live/sample_merger.hpp"

#include <algorithm>

namespace gpuwork::live {

void SampleMerger::add(Interval time, const Values& values) {
  time.start = std::max(time.start, time_.end);
  if (time.length() <= 0) return;
  const bool quiet = is_quiet(values, time.length());
  ByCounter<bool> known{};
  for (const Counter which : kCounters) known[which] = values[which] != kNone;
  const bool follows = time.start - time_.end <= time.length() / 100;
  if (!follows || quiet != quiet_ || known != known_ || (!quiet && joined_ >= most_joined_)) flush();
  if (joined_++ == 0) time_.start = time.start;
  time_.end = time.end;
  quiet_ = quiet;
  known_ = known;
  for (const Counter which : kCounters) amounts_[which] += amount_of(which, values[which], time.length());
}

void SampleMerger::flush() {
  if (joined_ == 0) return;
  journal::LiveSample sample{{time_.start}, time_.length(), {uuid_}};
  for (const Counter which : kCounters) {
    sample.values[which] = known_[which] ? value_of(which, amounts_[which], time_.length()) : kNone;
  }
  sink_.write(sample);
  joined_ = 0;
  amounts_ = {};
  constexpr std::int64_t kMostEver = 1024;
  if (!quiet_ && ++written_ % rows_per_level_ == 0) most_joined_ = std::min(2 * most_joined_, kMostEver);
}

}  // namespace gpuwork::live
