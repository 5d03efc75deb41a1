#include "reports/explain/accounts.hpp"

#include <algorithm>
#include <utility>

#include "reports/explain/bottleneck.hpp"
#include "reports/explain/idle_sweep.hpp"
#include "reports/model/range_work.hpp"

namespace gpuwork {
namespace {

void count_reads_as_waits(IdleTimes& idle) {
  idle.TimesBy::add(idle.in_reads, -1);
  idle[IdleCause::synchronization] += std::exchange(idle.in_reads, {}).total();
}

/// A kernel that waits for a page does not compute.
void count_stalls_as_idle(double share, TimeAccount& account) {
  TimeSplit& split = account.split_ns;
  const Ns stalled =
      std::min(static_cast<Ns>(share * static_cast<double>(account.span_ns)), split.compute + split.overlap);
  const Ns copying = std::min(stalled, split.overlap);
  split = {split.compute - (stalled - copying), split.transfer + copying, split.overlap - copying,
           split.idle + stalled - copying};
  account.busy_ns -= stalled - copying;
  account.idle_ns[IdleCause::migration] += stalled - copying;
}

/// The tracer lengthens calls and page faults, so its time comes out of theirs, in proportion.
void book_to_tracer(double share, TimeAccount& account) {
  constexpr std::array kLengthened{IdleCause::launch, IdleCause::between_launches, IdleCause::copy_call,
                                   IdleCause::synchronization, IdleCause::migration};
  IdleTimes& idle = account.idle_ns;
  double lengthened = 0;
  for (const IdleCause cause : kLengthened) lengthened += static_cast<double>(idle[cause]);
  const double owed = share * static_cast<double>(account.span_ns) - static_cast<double>(idle[IdleCause::tracing]);
  if (owed <= 0 || lengthened == 0) return;
  for (const IdleCause cause : kLengthened) {
    const auto moved = static_cast<Ns>(static_cast<double>(idle[cause]) * std::min(owed / lengthened, 1.0));
    idle[cause] -= moved;
    idle[IdleCause::tracing] += moved;
  }
}

/// An iteration or a loop also holds the host's time before its first operation and after its last.
void add_host_ends(const Timeline& timeline, const IdleCauses& causes, Interval host, std::span<const Index> launched,
                   TimeAccount& account) {
  const Operations& operations = timeline.operations;
  IdleTimes idle;
  const Index first = launched.front();
  if (host.start < operations.start_ns[first]) causes.add_before(first, {host.start, operations.start_ns[first]}, idle);

  Ns last_end = 0;
  Index last_call = kNone;
  for (const Index operation : launched) {
    last_end = std::max(last_end, operations.end_ns(operation));
    last_call = std::max(last_call, operations.call[operation]);
  }
  const Calls& calls = timeline.calls;
  for (Index call = last_call + 1; last_call != kNone && call < std::ssize(calls) && calls.start_ns[call] < host.end;
       ++call) {
    if (calls.thread[call] == calls.thread[last_call] && !is_bookkeeping(causes.kind(call))) last_call = call;
  }
  if (last_end < host.end && last_call != kNone) causes.add_host(last_call, {last_end, host.end}, idle);
  account.merge({{.span_ns = idle.total(), .split_ns = {.idle = idle.total()}}, idle});
}

SteadyState measure_steady_state(const Meter& meter, const IdleCauses& causes, const SteadyTimes& steady) {
  const Timeline& timeline = meter.run().timeline;
  SteadyState state{.kernels =
                        summarize_kernels(meter.run(), [&](Index operation) { return steady.holds(operation); })};
  const std::vector<Group> of_device = operations_by_device(meter.run());
  for (Index device = 0; device < std::ssize(of_device); ++device) {
    TimeAccount account;
    for (const auto& [time, operations] : steady.parts(device, of_device[device])) {
      account.merge({meter.measure(operations)});
      // A window may have closed in that time.
      if (time != kAllTime && timeline.windows.empty()) add_host_ends(timeline, causes, time, operations, account);
    }
    if (!account.empty()) state.devices.push_back({device, std::move(account)});
  }
  return state;
}

}  // namespace

TracedIterations traced_iterations(const Timeline& timeline) {
  TracedIterations iterations;
  if (std::ranges::count(timeline.names, kIterationDomain) == 0) return iterations;
  const RangeLaunches launches(timeline);
  for (const Group& ranges : ranges_by_name(timeline)) {
    if (domain_of(timeline, ranges.front()) != kIterationDomain) continue;
    for (const OwnedTime& owned : owned_times(timeline, ranges)) {
      const std::span<const Index> launched = launches.in(owned);
      if (launched.empty()) continue;
      auto& traced = iterations[timeline.names[timeline.ranges.name[owned.range]]];
      std::ranges::sort(
          traced.emplace_back(TracedIteration{owned.range, {launched.begin(), launched.end()}}).operations);
    }
  }
  return iterations;
}

void add_accounts(const Meter& meter, const WorkSummaries& summaries, const HostStacks& stacks,
                  const SteadyTimes& steady, const TracedIterations& iterations, RunExplanation& explanation) {
  const Run& run = meter.run();
  const Timeline& timeline = run.timeline;
  const IdleCauses& causes = stacks.causes;
  std::vector<TimeAccount*> accounts;
  if (run.benchmarks.empty()) {
    for (DeviceAccount& device : explanation.steady.emplace(measure_steady_state(meter, causes, steady)).devices)
      accounts.push_back(&device.account);
  }
  for (const DeviceSummary& device : summaries.devices) explanation.devices.push_back({device.device, {device}});
  for (DeviceAccount& device : explanation.devices) accounts.push_back(&device.account);
  for (const RangeSummary& range : summaries.ranges.get()) {
    if (!range.empty()) accounts.push_back(&(explanation.ranges[{range.name, range.domain}] = {range}));
  }
  LongestGaps gaps = explain_idle_time(meter, stacks, steady, accounts);
  if (explanation.steady) {
    explanation.gaps = std::move(gaps.whole);
    explanation.steady->gaps = std::move(gaps.steady);
  }

  for (const auto& [name, traced] : iterations) {
    BenchmarkAccount& benchmark = explanation.benchmarks[name];
    benchmark = {std::ssize(traced), explanation.ranges[{name, std::string(kIterationDomain)}]};
    for (const TracedIteration& iteration : traced)
      add_host_ends(timeline, causes, timeline.ranges.time(iteration.range), iteration.operations, benchmark.account);
    benchmark.bottleneck = judge_limit(benchmark.account, false);
  }
}

void judge_steady_state(bool of_steps, RunExplanation& explanation) {
  if (!explanation.steady) return;
  const double tracer = explanation.tracer.value_or(TracerCost()).share;
  TimeAccount all;
  for (DeviceAccount& device : explanation.steady->devices) {
    count_reads_as_waits(device.account.idle_ns);
    all.merge(device.account);
    book_to_tracer(tracer, device.account);
  }
  count_stalls_as_idle(explanation.stalled_share, all);
  book_to_tracer(tracer, all);
  explanation.bottleneck = judge_limit(all, of_steps);
}

}  // namespace gpuwork
