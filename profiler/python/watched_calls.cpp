#include "profiler/python/watched_calls.hpp"

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

namespace gpuwork::python {

WatchedCalls::WatchedCalls(const Json& request, Measurement& measurement, ProcessState& state, Tracing& tracing)
    : request_(request), measurement_(measurement), state_(state), tracing_(tracing) {}

int WatchedCalls::position_of(const char* function) const { return request_.at("functions").at(function).get<int>(); }

void WatchedCalls::step(const char* function) {
  measurement_.call(position_of(function));
  state_.wait_for_gpus();
  follow_contexts();
}

// Any call may start a context.
void WatchedCalls::follow_contexts() {
  std::vector<GpuContext> live = live_contexts();
  if (live.empty()) live = {primary_context(0)};
  if (std::ranges::equal(live, contexts_, {}, &GpuContext::handle, &GpuContext::handle)) return;
  contexts_ = std::move(live);
  gpus_.emplace(contexts_, state_.gpus);
}

// A callback only returns a truth value, so the function leaves a pointer to its JSON where the request says.
Json WatchedCalls::ask(const char* function) {
  measurement_.call(position_of(function));
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return Json::parse(*reinterpret_cast<const char* const*>(request_.at("answer_at").get<std::uintptr_t>()));
}

HeldValues WatchedCalls::read(const Json& descriptions) const {
  const ContextScope scope(contexts_.front().handle);
  return read_values(descriptions);
}

void WatchedCalls::read_results(const Json& answer, WatchedCall& call) const {
  call.values.outputs = read(answer.at("outputs"));
  call.values.inputs = read(answer.at("inputs"));
  call.patched = answer.at("patched").get<std::vector<std::string>>();
}

WatchedCall WatchedCalls::with_new_copies() {
  step("copy_inputs");
  return {.values = {.inputs_before = read(ask("describe").at("inputs"))}};
}

WatchedCall WatchedCalls::untimed(const char* side) {
  WatchedCall call = with_new_copies();
  step(side);
  read_results(ask("describe"), call);
  return call;
}

// The trace goes on until the results have been read. So late work is either seen, or too late to make them right.
WatchedCall WatchedCalls::timed(const char* side) {
  constexpr std::chrono::milliseconds kLinger{2};
  const auto now_ns = system_clocks().unix_ns;
  const int position = position_of(side);
  WatchedCall call = with_new_copies();
  Gpus& gpus = gpus_.value();
  PhaseLog phases;
  CallMarks marks;
  const auto body = [&] {
    measurement_.call(position);
    marks.returned = now_ns();
  };
  Sampler sampler({.body = body, .cold = request_.at("cache") == name_of(CacheMode::cold)}, gpus, tracing_, phases);
  Trace records;
  const Run trace = tracing_.trace(KernelTracing::concurrent, gpus, records, [&] {
    marks.call = sampler.iterate().unix_ns;
    state_.wait_for_gpus();
    const Json answer = ask("describe");
    marks.reading.start = now_ns();
    read_results(answer, call);
    marks.reading.end = now_ns();
    std::this_thread::sleep_for(kLinger);
    state_.wait_for_gpus();
  });
  call.cost = cost_of_call(trace, marks);
  return call;
}

}  // namespace gpuwork::python
