#include "reports/explain/line_totals.hpp"

#include <algorithm>
#include <unordered_map>

#include "reports/explain/idle_gaps.hpp"

namespace gpuwork {
namespace {

/// Where the host is sampled, a longer pause without a sample means that the sampler did not get to run.
constexpr Ns kLongestUnsampledNs = 1'000'000;

class LineSweep {
 public:
  LineSweep(const Meter& meter, const HostStacks& stacks, const LineScope& scope)
      : meter_(meter), stacks_(stacks), scope_(scope), open_(meter.run().repetitions.size()) {}

  void add_operations() {
    IdleGaps gaps(meter_);
    Index process = kNone;
    const StackSink add_idle = [&](Index stack, Ns ns, Sighting sighting) {
      const bool was_missed =
          sighting == Sighting::next_call && ns > kLongestUnsampledNs && timeline_.host_samples.size() > 0;
      line_of(process, was_missed ? kNone : stack).host.idle_ns += ns;
    };
    for (Index operation = 0; operation < std::ssize(timeline_.operations); ++operation) {
      process = timeline_.stream_of(operation).process;
      if (!scope_.holds || scope_.holds(operation))
        meter_.add({&operation, 1}, line_of(process, timeline_.operations.stack[operation]).work);
      const std::optional<Interval> gap = scope_.with_idle_time ? gaps.before(operation) : std::nullopt;
      if (!gap) continue;
      const std::vector<Interval>& times = times_of(process).intervals();
      for (auto time = std::ranges::upper_bound(times, gap->start, {}, &Interval::end);
           time != times.end() && time->start < gap->end; ++time) {
        stacks_.divide_gap(operation, common_part(*gap, *time), add_idle);
      }
    }
  }

  void add_waits() {
    const Calls& calls = timeline_.calls;
    const auto counts = [&](Index call) { return calls.stack[call] != kNone && stacks_.causes.blocks(call); };
    for (Index call = 0; call < std::ssize(calls); ++call) {
      if (!counts(call)) continue;
      if (const Index outer = stacks_.causes.outermost(call); outer != call && counts(outer)) continue;
      const Index process = timeline_.threads[calls.thread[call]].process;
      const Ns ns = times_of(process).within(calls.time(call));
      if (ns == 0) continue;
      HostTotals& totals = line_of(process, calls.stack[call]).host;
      totals.wait_ns += ns;
      totals.wait_count += 2 * ns > calls.duration_ns[call] ? 1 : 0;
    }
  }

  std::vector<TotalsByLine> close() {
    std::vector<TotalsByLine> closed(open_.size());
    for (std::size_t repetition = 0; repetition < open_.size(); ++repetition) {
      for (auto& [line, open] : open_[repetition])
        closed[repetition][line] = {meter_.close(std::move(open.work)), open.host};
    }
    return closed;
  }

 private:
  struct OpenLine {
    OpenTotals work;
    HostTotals host;
  };

  OpenLine& line_of(Index process, Index stack) {
    return open_[meter_.run().processes[process].repetition][stacks_.lines.of(stack)];
  }
  [[nodiscard]] const TimeSet& times_of(Index process) const {
    return scope_.times.empty() ? always_ : scope_.times[process];
  }

  const Meter& meter_;
  const HostStacks& stacks_;
  const LineScope& scope_;
  const Timeline& timeline_ = meter_.run().timeline;
  const TimeSet always_{std::vector{kAllTime}};
  std::vector<std::unordered_map<Index, OpenLine>> open_;
};

}  // namespace

std::vector<TotalsByLine> measure_lines(const Meter& meter, const HostStacks& stacks, const LineScope& scope) {
  LineSweep sweep(meter, stacks, scope);
  sweep.add_operations();
  sweep.add_waits();
  return sweep.close();
}

LineSummaries summarize_lines(const Meter& meter, const HostStacks& stacks, const LineScope& scope) {
  if (stacks.empty()) return {};
  TotalsByLine all;
  for (const TotalsByLine& repetition : measure_lines(meter, stacks, scope)) {
    for (const auto& [line, totals] : repetition) all[line].merge(totals);
  }
  LineSummaries summaries{.without_line = std::move(all[kNone]), .with_idle_time = scope.with_idle_time};
  all.erase(kNone);
  for (auto& [line, totals] : all) summaries.rows.push_back({std::move(totals), stacks.lines.all()[line]});
  std::ranges::stable_sort(summaries.rows, std::greater(),
                           [](const LineSummary& row) { return std::pair(row.gpu_and_idle_ns(), row.wait_ns); });
  return summaries;
}

LineScope steady_scope(const Run& run, const SteadyTimes& steady) {
  std::vector<std::vector<Interval>> times(run.processes.size());
  for (const Stream& stream : run.timeline.streams)
    std::ranges::copy(steady.of_device(stream.device).intervals(), std::back_inserter(times[stream.process]));
  return {[&](Index operation) { return steady.holds(operation); }, {times.begin(), times.end()}};
}

}  // namespace gpuwork
