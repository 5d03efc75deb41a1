#include "reports/explain/host_stacks.hpp"

#include <algorithm>

#include "reports/base/lists.hpp"

namespace gpuwork {

HostStacks::HostStacks(const Timeline& of, const IdleCauses& idle_causes, const CodeBoundary& boundary)
    : timeline(of), causes(idle_causes), lines(of, boundary), samples_(of.threads.size()) {
  if (empty()) return;
  for (Index sample = 0; sample < std::ssize(timeline.host_samples); ++sample)
    samples_[timeline.host_samples.thread[sample]].push_back(sample);
  for (Index thread = 0; thread < std::ssize(timeline.threads); ++thread) {
    if (samples_[thread].empty()) continue;
    const auto [entry, is_first] = only_sampled_.try_emplace(timeline.threads[thread].process, thread);
    if (!is_first) entry->second = kNone;
  }
  previous_.resize(timeline.calls.size());
  std::vector<Index> last(timeline.threads.size(), kNone);
  for (Index call = 0; call < std::ssize(timeline.calls); ++call) {
    Index& of_thread = last[leading_thread(call)];
    previous_[call] = of_thread;
    if (timeline.calls.stack[call] != kNone) of_thread = call;
  }
}

Index HostStacks::leading_thread(Index call) const {
  const Index thread = timeline.calls.thread[call], stack = timeline.calls.stack[call];
  Index caller = timeline.threads[thread].caller;
  if (caller == kNone && stack != kNone && timeline.frames[timeline.stacks.frame[stack]].is_note(kOnAWorker))
    caller = value_at(only_sampled_, timeline.threads[thread].process).value_or(kNone);
  return caller == kNone ? thread : caller;
}

void HostStacks::divide_pause(Index thread, Interval time, Index next, const StackSink& sink) const {
  const HostSamples& samples = timeline.host_samples;
  const std::vector<Index>& own = samples_[thread];
  Ns unseen = time.length();
  auto sample = std::ranges::upper_bound(own, time.start, {}, [&](Index row) { return samples.start_ns[row]; });
  if (sample != own.begin()) --sample;
  for (; sample != own.end() && samples.start_ns[*sample] < time.end; ++sample) {
    const Interval seen = common_part(samples.time(*sample), time);
    if (seen.length() <= 0) continue;
    sink(samples.stack[*sample], seen.length(), Sighting::sample);
    unseen -= seen.length();
    time.start = seen.end;
  }
  if (unseen > 0) sink(next, unseen, Sighting::next_call);
}

void HostStacks::divide_host(Index call, Interval time, const StackSink& sink) const {
  const Index thread = leading_thread(call);
  Index next = kNone;
  for (; call != kNone && time.length() > 0; call = previous_[call]) {
    const Interval whole = timeline.calls.time(causes.outermost(call));
    const Ns end = std::clamp(whole.end, time.start, time.end);
    if (end < time.end) divide_pause(thread, {end, time.end}, next, sink);
    next = timeline.calls.stack[call];
    time.end = std::clamp(whole.start, time.start, end);
    if (time.end < end) sink(next, end - time.end, Sighting::call);
  }
  if (time.length() > 0) divide_pause(thread, time, next, sink);
}

void HostStacks::divide_gap(Index operation, Interval gap, const StackSink& sink) const {
  const Index call = timeline.operations.call[operation];
  const Ns launched =
      call == kNone ? gap.start : std::clamp(timeline.calls.end_ns(causes.outermost(call)), gap.start, gap.end);
  if (launched > gap.start) divide_host(call, {gap.start, launched}, sink);
  if (launched < gap.end) sink(timeline.operations.stack[operation], gap.end - launched, Sighting::next_work);
}

}  // namespace gpuwork
