#include "profiler/gbench/row_runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "profiler/machine/numa.hpp"
#include "profiler/sampling/counter_pass.hpp"

namespace gpuwork {
namespace {

void publish_counters(const Benchmark& row, benchmark::State& state) {
  const Metrics& metrics = row.repetitions.front().metrics;
  state.counters["samples"] = static_cast<double>(metrics.at(metric::kWall).count);
  for (const auto& [name, series] : metrics) state.counters[name] = series.median;
  for (const Phase& phase : row.repetitions.front().phases) {
    const auto busy = phase.metrics.find(metric::kBusy);
    state.counters["phase_" + phase.name + "_ns"] =
        (busy != phase.metrics.end() ? busy->second : phase.metrics.at(metric::kWall)).median;
  }
  if (const auto kernel = metrics.find(metric::kKernel); kernel != metrics.end() && kernel->second.median > 0) {
    if (row.bytes) state.counters["kernel_bytes_per_second"] = *row.bytes / kernel->second.median * 1e9;
    if (row.flops) state.counters["kernel_flops_per_second"] = *row.flops / kernel->second.median * 1e9;
  }
}

}  // namespace

RowRunner::RowRunner(Session& session, std::vector<PlannedRow> rows) : session_(session), rows_(std::move(rows)) {
  if (session.gpus.empty()) return;  // Only listing.
  Run plan = session.document();
  for (const PlannedRow& row : rows_) plan.benchmarks.push_back(describe(row));
  session.tracing.write_document(plan);
}

Benchmark RowRunner::describe(const PlannedRow& plan) const {
  return {.name = plan.name,
          .workload = plan.definition->workload,
          .params = plan.params,
          .devices = plan.devices,
          .cache = std::string(name_of(session_.options.cache.value_or(plan.definition->cache)))};
}

void RowRunner::register_rows() {
  for (const PlannedRow& row : rows_) {
    if (session_.options.skipped_rows.contains(row.name)) continue;
    std::vector<Param> choices;
    std::vector<std::string> names;
    std::vector<std::int64_t> values;
    for (const Param& param : row.params) {
      if (const auto* value = std::get_if<std::int64_t>(&param.value)) {
        names.push_back(param.name);
        values.push_back(*value);
      } else {
        choices.push_back(param);
      }
    }
    const std::string name = benchmark_name(row.definition->workload, choices);
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns what it registers.
    auto* registered = benchmark::RegisterBenchmark(name.c_str(), [this, &row](auto& state) { run_row(row, state); });
    if (!values.empty()) registered->ArgNames(names)->Args(values);
    registered->Iterations(1)->UseManualTime()->Unit(row.definition->unit.value_or(benchmark::kMicrosecond));
  }
}

void RowRunner::run_row(const PlannedRow& plan, benchmark::State& state) {
  last_row_ = &plan;
  show_progress(plan);
  session_.enter_row(plan.name);

  RunningRow row{session_, plan, describe(plan)};
  try {
    call_function(row, state);
  } catch (const std::exception& error) {
    row.result.error = error.what();
    if (!was_skipped(state)) state.SkipWithError(error.what());
  }
  set_running_row(nullptr);
  count_launches_for(nullptr);
  session_.stop_timeout();
  any_failed_ = any_failed_ || was_skipped(state);
  session_.write_row(std::move(row.result));
  session_.exit_if_cuda_is_broken();
  session_.leave_row();
}

void RowRunner::call_function(RunningRow& row, benchmark::State& state) {
  const int device = row.plan.devices.front();
  const NumaBinding near(session_.gpus.at(device).find(attribute::kNumaNode));
  const bool with_controls = session_.options.supervised && session_.tracing.leads() && session_.times_rows();
  // What was measured after the last row is also what comes before this one.
  Controls before = latest_controls_[device];
  const bool controls_around = with_controls && !session_.is_later_round();
  if (controls_around && before.empty()) before = measure_controls(device);
  if (with_controls) controls_.rehearse(session_.tracing, session_.gpus.at(device));
  latest_controls_.clear();

  // The benchmark's function may reset the GPU before it measures.
  if (with_controls) row.controls = [this, device] { return &controls_.rig_of(device); };
  GPUWORK_CUDA(cudaSetDevice(device));
  set_running_row(&row);
  row.plan.definition->function(state);
  set_running_row(nullptr);
  if (was_skipped(state) || !session_.times_rows()) return;
  if (row.result.repetitions.empty()) throw std::logic_error("the benchmark never called gpuwork::measure");

  BenchmarkRepetition& repetition = row.result.repetitions.front();
  const std::vector<Phase> outside = row.phases.take_outside();
  repetition.phases.insert(repetition.phases.begin(), outside.begin(), outside.end());
  for (const auto& [name, counter] : state.counters) repetition.counters[name] = counter.value;
  publish_counters(row.result, state);
  if (!controls_around) return;
  add_controls(repetition, before, latest_controls_[device] = measure_controls(device));
}

void RowRunner::end_last_row(const std::string& message) {
  if (last_row_ == nullptr) return;
  if (session_.options.check_only) fmt::print("{}: {}\n", last_row_->name, message.empty() ? "no error" : message);
  if (message.empty()) return;
  Benchmark row = describe(*last_row_);
  row.error = message;
  session_.write_row(std::move(row));
}

void RowRunner::show_progress(const PlannedRow& plan) const {
  if (session_.options.progress.empty()) return;
  fmt::print(stderr, "\r{}, row {} of {}: {:.48}\x1b[K", session_.options.progress, &plan - rows_.data() + 1,
             rows_.size(), plan.name);
}

}  // namespace gpuwork
