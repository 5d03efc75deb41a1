#include "profiler/python/timed_function.hpp"

#include <algorithm>
#include <set>

namespace gpuwork::python {

TimedFunction::TimedFunction(const TimingRequest& request, Measurement& measurement, ProcessState& state,
                             Session& session)
    : request_(request), measurement_(measurement), state_(state), session_(session) {
  settle();
  contexts_ = live_contexts();
  if (contexts_.empty()) contexts_ = {primary_context(0)};
  if (contexts_.size() > 1 && session.times_rows()) measurement.undisturbed([this] { keep_used_contexts(); });
  gpus_.emplace(contexts_, state.gpus);
}

// The function may start a context in any of these calls.
void TimedFunction::call_untimed() {
  if (request_.setup != kNone) {
    measurement_.call(request_.setup);
    state_.wait_for_gpus();
  }
  measurement_.call(request_.body);
  state_.wait_for_gpus();
}

// torch.compile compiles in the first call, and may capture a graph in the second or third. So a function is called
// until it no longer gets twice as quick. The time of the warm-up begins after the first call, in which the GPU idles.
void TimedFunction::settle() {
  constexpr int kLeastCalls = 3, kMostSlowCalls = 10;
  const auto now_ns = system_clocks().steady_ns;
  Ns warm_at_ns = 0, before_ns = 0;
  for (int calls = 1;; ++calls) {
    const Ns start_ns = now_ns();
    call_untimed();
    const Ns end_ns = now_ns(), took_ns = end_ns - start_ns;
    if (calls == 1) warm_at_ns = end_ns + request_.warm_up_ns;
    const bool steady = calls >= kMostSlowCalls || (2 * took_ns >= before_ns && took_ns <= 2 * before_ns);
    if (calls >= kLeastCalls && steady && end_ns >= warm_at_ns) return;
    before_ns = took_ns;
  }
}

// A framework's current device says little: PyTorch runs an operation where its tensors are, and JAX has none.
void TimedFunction::keep_used_contexts() {
  ContextGpus all(contexts_, state_.gpus);
  PhaseLog phases;
  SamplingTask task = task_with(request_.body);
  task.cold = false;
  Sampler sampler(task, all, session_.tracing, phases);
  Trace records;
  IterationMark mark;
  const Run trace = session_.tracing.trace(KernelTracing::concurrent, all, records, [&] { mark = sampler.iterate(); });
  if (!trace.complete()) return;
  const Attribution attribution = attribute_operations(trace, {&mark, 1});
  std::set<std::int64_t> used;
  for (const Index operation : attribution.operations.front())
    used.insert(trace.devices[trace.timeline.stream_of(operation).device].id);
  const auto is_unused = [&](const GpuContext& context) { return !used.contains(context.device); };
  if (!std::ranges::all_of(contexts_, is_unused)) std::erase_if(contexts_, is_unused);
}

SamplingTask TimedFunction::task_with(int body) const {
  SamplingTask task{.body = [this, body] { measurement_.call(body); },
                    .cold = request_.cold,
                    .limits = request_.limits,
                    .times_untraced = request_.times_untraced};
  if (request_.setup != kNone) task.setup = [this] { measurement_.call(request_.setup); };
  return task;
}

IterationMark TimedFunction::iterate(SamplingTask task) {
  PhaseLog phases;
  return Sampler(std::move(task), *gpus_, session_.tracing, phases).iterate();
}

Controls TimedFunction::measure_controls() {
  const ContextScope scope(contexts_.front().handle);
  return state_.controls.measure(session_.tracing, state_.gpus.at(contexts_.front().device));
}

void TimedFunction::measure(Benchmark& row) {
  for (const GpuContext& context : contexts_) {
    if (std::ranges::count(row.devices, context.device) == 0) row.devices.push_back(context.device);
  }
  const GpuContext first = contexts_.front();
  const bool with_controls = request_.with_controls && session_.tracing.leads();
  const bool controls_around = with_controls && !session_.is_later_round();
  const Controls before = controls_around ? measure_controls() : Controls();
  if (with_controls && !controls_around) {
    const ContextScope scope(first.handle);
    state_.controls.rehearse(session_.tracing, state_.gpus.at(first.device));
  }

  SamplingTask task = task_with(request_.body);
  session_.complete(task, row.name, request_.tracing);
  // The rig copies between the calls, in whichever context they leave current.
  if (with_controls && !session_.takes_turns() && first.is_primary && first.handle == current_context())
    task.controls = &state_.controls.rig_of(first.device);
  measurement_.undisturbed([&] {
    PhaseLog phases;
    Sampler(task, *gpus_, session_.tracing, phases).measure(row);
  });
  if (controls_around) add_controls(row.repetitions.front(), before, measure_controls());
  if (request_.check != kNone) verify(row);
}

void TimedFunction::verify(Benchmark& row) {
  if (request_.poison != kNone) measurement_.call(request_.poison);
  gpus_->wait_until_idle();
  iterate(task_with(request_.checked_body));
  row.verified = measurement_.call(request_.check);
  gpus_->wait_until_idle();
  if (row.verified == false) row.error = "the result is wrong";
}

std::vector<double> TimedFunction::wall_times() {
  constexpr std::size_t kMostIterations = 100;
  std::vector<double> times;
  for (Ns spent_ns = 0; times.empty() || (times.size() < kMostIterations && spent_ns < request_.limits.max_time_ns);) {
    const Ns took_ns = iterate(task_with(request_.body)).unix_ns.length();
    times.push_back(static_cast<double>(took_ns));
    spent_ns += took_ns;
  }
  return times;
}

void TimedFunction::count(std::int64_t iterations, const std::function<void()>& enter,
                          const std::function<void()>& leave) {
  SamplingTask task = task_with(request_.body);
  task.body = [&] {
    enter();
    try {
      measurement_.call(request_.body);
    } catch (...) {
      leave();
      throw;
    }
    leave();
  };
  for (; iterations > 0; --iterations) iterate(task);
}

}  // namespace gpuwork::python
