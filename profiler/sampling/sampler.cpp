#include "profiler/sampling/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "reports/journal/loss.hpp"
#include "reports/model/throttle.hpp"

namespace gpuwork {
namespace {

constexpr Ns kWarmUpNs = 5'000'000;
constexpr Ns kBackToBackNs = 4'000'000;
constexpr int kBackToBackRounds = 3;
constexpr int kTriesPerBatch = 3;
constexpr std::size_t kTimelineIterations = 3;
constexpr std::size_t kTimelineOperations = 3000;

class Stopwatch {
 public:
  explicit Stopwatch(const HostClocks& clocks) : now_ns_(clocks.steady_ns), start_ns_(now_ns_()) {}
  [[nodiscard]] Ns elapsed_ns() const { return now_ns_() - start_ns_; }

 private:
  Ns (*now_ns_)();
  Ns start_ns_;
};

}  // namespace

Sampler::Sampler(SamplingTask task, Gpus& gpus, Tracing& tracing, PhaseLog& phases, HostClocks clocks)
    : task_(std::move(task)), gpus_(gpus), tracing_(tracing), phases_(phases), clocks_(clocks) {}

void Sampler::measure(Benchmark& row) {
  warm_up();
  const auto probe = trace_batch(KernelTracing::concurrent, 1);
  const IterationShape& shape = shape_ = shape_of(probe->trace.timeline, probe->attribution.operations.front());
  const KernelTracing kind =
      shape.has_graph || !tracing_.leads() ? KernelTracing::concurrent : task_.tracing.value_or(pick_tracing(shape));
  row.tracing = kind == KernelTracing::serial ? "serial" : "concurrent";

  BenchmarkRepetition repetition = sample_traced(kind, row.name);
  note_gpu_state(repetition);
  if (tracing_.leads()) {
    Series wall = repetition.metrics.at(metric::kWall);
    if (task_.times_untraced) wall = repetition.metrics[metric::kUntracedWall] = time_untraced(wall.count);
    const bool can_queue = shape.kernels > 0 && shape.other_operations == 0 && shape.one_stream;
    if (can_queue && !task_.cold && !task_.setup)
      repetition.metrics[metric::kUntracedBatch] = time_back_to_back(wall.median);
  }
  row.repetitions.push_back(std::move(repetition));
}

IterationMark Sampler::iterate() {
  if (task_.setup) {
    task_.setup();
    gpus_.wait_until_idle();
  }
  if (task_.cold) {
    gpus_.evict_caches();
    gpus_.wait_until_idle();
  }
  phases_.begin_iteration();
  const Ns start = clocks_.unix_ns();
  task_.body();
  gpus_.wait_until_idle();
  const Ns end = clocks_.unix_ns();
  return {{start, end}, phases_.end_iteration()};
}

// The first launch of a kernel loads its module, so the first iteration says nothing of the others.
void Sampler::warm_up() {
  gpus_.wait_until_idle();
  const Stopwatch total(clocks_);
  do {
    iterate();
  } while (total.elapsed_ns() < kWarmUpNs);
}

std::unique_ptr<Sampler::Batch> Sampler::trace_batch(KernelTracing kind, std::int64_t count) {
  for (int tries = 1;; ++tries) {
    auto batch = std::make_unique<Batch>();
    batch->iterations.reserve(count);
    batch->trace = tracing_.trace(kind, gpus_, batch->records, [&] {
      // Switching tracing on makes the next launch slow. That is lost in an iteration of many milliseconds.
      if (iteration_cost_ns_ < kWarmUpNs && (count > 1 || task_.limits.in_turns)) iterate();
      const Stopwatch watch(clocks_);
      for (std::int64_t i = 0; i < count; ++i) batch->iterations.push_back(iterate());
      iteration_cost_ns_ = watch.elapsed_ns() / count;
      if (task_.controls != nullptr) batch->twins = task_.controls->copy_as(shape_);
    });
    batch->attribution = attribute_operations(batch->trace, batch->iterations);
    if (batch->attribution.unlinked > 0) {
      tracing_.write(journal::Loss{{loss::kUnlinkedOperations}, batch->attribution.unlinked});
      batch->trace.loss[loss::kUnlinkedOperations] = batch->attribution.unlinked;
    }
    if (batch->trace.complete()) return batch;
    if (tries == kTriesPerBatch) {
      throw std::runtime_error("records were lost (" + batch->trace.loss.begin()->first + "). " +
                               (batch->trace.warnings.empty() ? "" : batch->trace.warnings.front()));
    }
  }
}

BenchmarkRepetition Sampler::sample_traced(KernelTracing kind, const std::string& name) {
  const SamplingLimits& limits = task_.limits;
  if (limits.in_turns) task_.pass_turn(true);
  const Ns start_ns = clocks_.unix_ns() - task_.origin_unix_ns;
  IterationSeries tally, twins;
  Ns elapsed_ns = 0;  // Without the other side's turns.
  for (int batches = 1;; ++batches) {
    const Stopwatch watch(clocks_);
    const auto batch = trace_batch(kind, batch_size(limits, tally.count(), iteration_cost_ns_, elapsed_ns, shape_));
    tally.add(batch->trace, batch->iterations, batch->attribution);
    if (!batch->twins.empty()) twins.add(batch->trace, batch->twins, attribute_operations(batch->trace, batch->twins));
    elapsed_ns += watch.elapsed_ns();
    const char* reason = stop_reason(limits, tally.leading_values(), elapsed_ns, shape_.largest_transfer() > 0);
    if (limits.in_turns) reason = end_turn(reason, tally, batches, elapsed_ns);
    if (reason == nullptr) continue;
    keep_in_timeline(*batch, name);
    BenchmarkRepetition repetition = tally.result();
    repetition.start_ns = start_ns;
    repetition.stop_reason = reason;
    if (twins.count() > 0) repetition.controls = twin_controls(twins);
    return repetition;
  }
}

const char* Sampler::end_turn(const char* reason, const IterationSeries& tally, int turns, Ns elapsed_ns) const {
  const SamplingLimits& limits = task_.limits;
  // The host's staging is far less steady than the GPU's time, and may be a small part of it.
  if (shape_.is_staged && reason != nullptr && can_go_on(reason))
    reason = stop_reason(limits, tally.values(metric::kTransferCost), elapsed_ns, true);
  const bool has_room = can_go_on(reason) && elapsed_ns < limits.max_time_ns;
  const bool wants_more = reason == nullptr || (has_room && turns < least_turns(shape_));
  bool other_wants_more = task_.pass_turn(wants_more);
  if (wants_more || (has_room && other_wants_more)) return nullptr;
  while (other_wants_more) other_wants_more = task_.pass_turn(false);
  return reason;
}

void Sampler::keep_in_timeline(const Batch& batch, const std::string& name) {
  const std::size_t fitting = kTimelineOperations / (batch.attribution.operations.back().size() + 1);
  const auto kept =
      std::span(batch.iterations)
          .last(std::clamp<std::size_t>(fitting, 1, std::min(kTimelineIterations, batch.iterations.size())));
  write_marks(name, kept, tracing_);
  if (tracing_.leads()) batch.records.replay_within(kept, tracing_);
}

void Sampler::note_gpu_state(BenchmarkRepetition& repetition) {
  const Telemetry::Row state = gpus_.read_state();
  if (state.sm_clock_mhz != kNone) repetition.sm_clock_mhz = state.sm_clock_mhz;
  if (state.memory_clock_mhz != kNone) repetition.memory_clock_mhz = state.memory_clock_mhz;
  if (state.throttle_reasons != kNone) repetition.throttle_reasons = throttle_reason_names(state.throttle_reasons);
}

Series Sampler::time_untraced(std::int64_t most) {
  const Stopwatch watch(clocks_);
  std::vector<double> values;
  do {
    values.push_back(static_cast<double>(iterate().unix_ns.length()));
  } while (std::ssize(values) < most && watch.elapsed_ns() < task_.limits.max_time_ns / 4);
  return make_series(std::move(values));
}

// The one wait at the end adds about 10 us to some milliseconds.
Series Sampler::time_back_to_back(double iteration_ns) {
  const std::int64_t count = 1 + static_cast<std::int64_t>(kBackToBackNs / std::max(iteration_ns, 1000.0));
  std::vector<double> values;
  for (int round = 0; round < kBackToBackRounds; ++round) {
    phases_.begin_iteration();
    const Stopwatch watch(clocks_);
    for (std::int64_t i = 0; i < count; ++i) task_.body();
    gpus_.wait_until_idle();
    values.push_back(std::round(static_cast<double>(watch.elapsed_ns()) / static_cast<double>(count)));
    phases_.end_iteration();
  }
  return make_series(std::move(values));
}

}  // namespace gpuwork
