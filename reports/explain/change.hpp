// What a rule sees of a run, and the one change that it makes to the run's dependencies.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <algorithm>
#include <span>
#include "reports/explain/dependencies.hpp"
#include "reports/explain/link_rate.hpp"

namespace gpuwork {

struct ReplayedPart {
  const Run& run;
  const Meter& meter;
  const Dependencies& graph;
  const PinnedRates& pinned;
  std::span<const Step> steps;  ///< Those of one process.
  bool repeats = false;         ///< The whole of it is one iteration of a benchmark.

  [[nodiscard]] std::ptrdiff_t step_count() const { return std::ssize(steps); }
  /// How many steps have begun to launch by then.
  [[nodiscard]] std::ptrdiff_t step_at(Ns time) const {
    return std::ranges::upper_bound(steps, time, {}, &Step::first_launch_ns) - steps.begin();
  }

  [[nodiscard]] Index size() const { return static_cast<Index>(graph.operations.size()); }
  [[nodiscard]] Index row(Index node) const { return graph.operations[node].row; }
  [[nodiscard]] const Work& work(Index node) const { return run.timeline.work_of(row(node)); }
  [[nodiscard]] Index stream(Index node) const { return run.timeline.operations.stream[row(node)]; }
  [[nodiscard]] Index device(Index node) const { return run.timeline.stream_of(row(node)).device; }
  [[nodiscard]] std::int64_t bytes(Index node) const { return run.timeline.operations.bytes[row(node)]; }
  [[nodiscard]] Interval time(Index node) const {
    return {run.timeline.operations.start_ns[row(node)], run.timeline.operations.end_ns(row(node))};
  }
  [[nodiscard]] Interval time(const CallNode& call) const {
    return {run.timeline.calls.start_ns[call.row], run.timeline.calls.end_ns(call.row)};
  }
  [[nodiscard]] Totals totals(std::vector<Index> nodes) const {
    for (Index& node : nodes) node = row(node);
    return meter.measure(nodes);
  }
  [[nodiscard]] Index stack(Index node) const { return run.timeline.operations.stack[row(node)]; }
  [[nodiscard]] Index stack(const CallNode& call) const { return run.timeline.calls.stack[call.row]; }
  [[nodiscard]] Index thread(const CallNode& call) const { return run.timeline.calls.thread[call.row]; }
  [[nodiscard]] Index process(const CallNode& call) const { return run.timeline.threads[thread(call)].process; }
};

/// Most rules change nothing in most runs, so the dependencies are copied only on the first edit.
class Change {
 public:
  /// The copy goes into `scratch`, so that one rule after another uses the same memory.
  Change(const Dependencies& original, Dependencies& scratch) : original_(original), copy_(scratch) {}

  Dependencies& edited() {
    if (!std::exchange(copied_, true)) copy_ = original_;
    return copy_;
  }
  OperationNode& operation(Index node) { return edited().operations[node]; }
  CallNode& call(Index node) { return edited().calls[node]; }

  /// As if it had not been made, and so had not waited.
  void drop_call(Index node);
  /// It takes no time, but still keeps the work around it in order.
  void drop_operation(Index node);
  /// It starts no later after its launch and after other work than is typical.
  void start_promptly(Index node);
  /// It returns as soon as a launch would.
  void return_promptly(Index node);

  /// Null if nothing was changed.
  [[nodiscard]] const Dependencies* result() const { return copied_ ? &copy_ : nullptr; }

  std::vector<Index> affected;  ///< The operations that the finding is about.
  /// What the saving is due to, each with a weight: stacks, and the host's pauses before call nodes. Without either, it
  /// is due to the affected operations, by their time.
  std::vector<std::pair<Index, std::int64_t>> blamed, blamed_pauses;
  std::string evidence, advice;
  double least_share = 0;  ///< A floor above that of all findings.
  bool at_most = false;    ///< Its saving is a bound, though the rule's are usually estimates.
  bool at_least = false;   ///< The replay keeps some of what the real change removes.
  bool doubtful = false;   ///< The trace fits another reading as well, to which the change does not apply.

 private:
  const Dependencies& original_;
  Dependencies& copy_;
  bool copied_ = false;
};

/// Operations' number, size and time, as evidence gives them.
struct Amount {
  std::int64_t count = 0, bytes = 0;
  Ns ns = 0;

  Amount(const ReplayedPart& part, const std::vector<Index>& nodes);
  /// "3 copies of 12 MiB in all"
  [[nodiscard]] std::string copies() const;
  [[nodiscard]] std::string time() const;
};

}  // namespace gpuwork
