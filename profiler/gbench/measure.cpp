#include "gpuwork/measure.hpp"

#include <atomic>

#include "profiler/gbench/running_row.hpp"
#include "profiler/machine/numa.hpp"
#include "profiler/sampling/counter_pass.hpp"
#include "profiler/sampling/cuda/cuda_gpus.hpp"
#include "profiler/sampling/sampler.hpp"

namespace gpuwork {
namespace {

std::atomic<RunningRow*> current_row{nullptr};

RunningRow& row_or_throw() {
  if (RunningRow* row = running_row()) return *row;
  throw std::logic_error("gpuwork's functions work only in a benchmark registered with GPUWORK_BENCHMARK");
}

using Body = std::function<void(cudaStream_t)>;

SamplingTask task_of(const RunningRow& row, const MeasureOptions& options, const Body& body, cudaStream_t stream) {
  SamplingTask task{.body = [&body, stream] { body(stream); },
                    .cold = row.result.cache == name_of(CacheMode::cold),
                    .limits = sampling_limits(*row.plan.definition, row.session.options)};
  if (options.setup) task.setup = [&options, stream] { options.setup(stream); };
  row.session.complete(task, row.plan.name, row.plan.definition->tracing);
  if (row.controls && !row.session.takes_turns()) task.controls = row.controls();
  return task;
}

/// A sampler with the row's GPUs, and a stream on the first of them for its body.
struct RowSampler {
  RowSampler(RunningRow& row, const MeasureOptions& options, const Body& body)
      : gpus(row.plan.devices, row.session.gpus.at(row.plan.devices.front()).uuid),
        sampler(task_of(row, options, body, stream.get()), gpus, row.session.tracing, row.phases) {}

  /// Overwrites the outputs, so that only the next iteration can make them right.
  void poison(const MeasureOptions& options) {
    if (options.poison) options.poison(stream.get());
    gpus.wait_until_idle();
  }

  CudaGpus gpus;
  const UniqueStream stream = make_stream();
  Sampler sampler;
};

void verify(Benchmark& result, const MeasureOptions& options) {
  if (!options.check) return;
  result.verified = false;
  if (!options.check()) throw WrongResult("the result is wrong");
  result.verified = true;
}

/// One iteration warms up, and in the others only the body's launches are counted.
void count_row(benchmark::State& state, RunningRow& row, const MeasureOptions& options, const Body& body) {
  RowSampler(row, options, body).sampler.iterate();
  const Body counted = [&](cudaStream_t stream) {
    count_launches_for(row.plan.name.c_str());
    body(stream);
    count_launches_for(nullptr);
  };
  RowSampler rig(row, options, counted);
  while (state.KeepRunning()) {
    for (std::int64_t left = counted_iterations(); left > 0; --left) rig.sampler.iterate();
  }
}

void check_row(benchmark::State& state, RunningRow& row, const MeasureOptions& options, const Body& body) {
  RowSampler rig(row, options, body);
  rig.poison(options);
  while (state.KeepRunning()) rig.sampler.iterate();
  verify(row.result, options);
}

}  // namespace

RunningRow* running_row() { return current_row; }

void set_running_row(RunningRow* row) { current_row = row; }

void detail::measure(benchmark::State& state, const MeasureOptions& options,
                     const std::function<void(cudaStream_t)>& body) {
  RunningRow& row = row_or_throw();
  if (!row.result.repetitions.empty())
    throw std::logic_error("a benchmark function may call gpuwork::measure only once");
  if (in_counter_pass()) return count_row(state, row, options, body);
  if (row.session.options.check_only) return check_row(state, row, options, body);
  if (options.bytes > 0) row.result.bytes = options.bytes;
  if (options.flops > 0) row.result.flops = options.flops;

  RowSampler rig(row, options, body);
  rig.sampler.measure(row.result);
  const BenchmarkRepetition& repetition = row.result.repetitions.back();
  const bool checks = !row.session.is_later_round();
  if (checks) rig.poison(options);
  // Google Benchmark's one iteration is the checked one, so its CPU time is that of a real iteration.
  while (state.KeepRunning()) {
    if (checks) rig.sampler.iterate();
    state.SetIterationTime(repetition.metrics.at(metric::kWall).median * 1e-9);
  }
  if (checks) verify(row.result, options);
}

ScopedPhase::ScopedPhase(std::string_view name) : name_(name), start_ns_(journal::now().unix_ns) {}

ScopedPhase::~ScopedPhase() {
  const Ns end_ns = journal::now().unix_ns;
  if (RunningRow* row = running_row()) row->phases.add({std::move(name_), {start_ns_, end_ns}});
}

std::int64_t param(const benchmark::State& /*state*/, std::string_view name) {
  return row_or_throw().plan.integer(name);
}

std::string choice(const benchmark::State& /*state*/, std::string_view name) { return row_or_throw().plan.word(name); }

std::vector<int> devices(const benchmark::State& /*state*/) { return row_or_throw().plan.devices; }

void near_gpu(int device, const std::function<void()>& work) {
  const NumaBinding binding(row_or_throw().session.gpus.at(device).find(attribute::kNumaNode));
  work();
}

}  // namespace gpuwork
