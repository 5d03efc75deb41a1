#include "tests/reports/explain/toy_program.hpp"

#include <algorithm>

#include "reports/model/normalize.hpp"
#include "reports/model/stacks.hpp"
#include "reports/model/table.hpp"

namespace gpuwork::test {

ToyProgram::ToyProgram() : free_at_(3), engine_free_at_(kNames<CopyKind>.size()) {
  raw = {.source = "record", .processes = {{}}, .repetitions = {{}}};
  for (const std::int64_t id : {0, 1}) {
    raw.devices.push_back(
        {.id = id, .name = "toy", .compute_capability = "8.0", .attributes = {{attribute::kSmCount, 100}}});
  }
  raw.timeline.threads = {{.process = 0}, {.process = 0, .id = 2, .name = "pt_autograd_0"}};
  raw.timeline.streams = {{0, 0, 1, 7}, {0, 0, 1, 8}, {0, 1, 2, 9}};
}

Index ToyProgram::add_call(const std::string& name, Ns end) {
  Timeline& timeline = raw.timeline;
  const Index call =
      timeline.calls.add({now_, end - now_, Interner<std::string>(timeline.names)(name), thread_, 0, stack_});
  now_ = end + kUs;
  return call;
}

Ns ToyProgram::add_work(const Work& work, Ns ns, Index stream, std::int64_t bytes) {
  Timeline& timeline = raw.timeline;
  Ns& engine = engine_free_at_[static_cast<std::size_t>(work.copy)];
  const Ns start = std::max({now_ + 6 * kUs, free_at_[stream] + kUs, stream == 2 ? 0 : engine + kUs});
  timeline.operations.add(
      {start, ns, Interner<Work>(timeline.works)(work), stream, bytes, static_cast<Index>(timeline.calls.size())});
  if (stream != 2) engine = start + ns;
  return free_at_[stream] = start + ns;
}

void ToyProgram::at(const std::vector<Frame>& frames) {
  StackBuilder builder(raw.timeline);
  stack_ = kNone;
  for (const Frame& frame : frames) stack_ = builder.push(stack_, frame);
}

void ToyProgram::sampled(Ns ns) {
  raw.timeline.host_samples.add({now_, ns, thread_, stack_});
  host(ns);
}

void ToyProgram::kernel(const std::string& name, Ns ns, Index stream, std::int64_t blocks) {
  add_work({.name = name, .shape = LaunchShape{{blocks, 1, 1}, {256, 1, 1}}}, ns, stream, kNone);
  add_call("cudaLaunchKernel", now_ + 4 * kUs);
}

void ToyProgram::copy(CopyKind kind, MemoryKind memory, std::int64_t bytes, bool blocking, Index stream) {
  const bool pageable = memory == MemoryKind::pageable;
  const Work work = kind == CopyKind::HtoD ? copy_work(kind, memory, MemoryKind::device)
                                           : copy_work(kind, MemoryKind::device, memory);
  const Ns end = add_work(work, 2 * kUs + bytes / (pageable ? 5 : 25), stream, bytes);
  add_call(blocking ? "cudaMemcpy" : "cudaMemcpyAsync", blocking || pageable ? end + 3 * kUs : now_ + 4 * kUs);
}

void ToyProgram::wait() {
  add_call("cudaDeviceSynchronize", std::max(now_, *std::max_element(free_at_.begin(), free_at_.end())) + 3 * kUs);
}

void ToyProgram::read() {
  copy(CopyKind::DtoH, MemoryKind::pinned, 4);
  wait();
}

void ToyProgram::wait_for(Index stream, Index other) {
  const Index record = add_call("cudaEventRecord", now_ + kUs);
  raw.timeline.waits.add(
      {add_call("cudaStreamWaitEvent", now_ + kUs), WaitKind::stream_on_event, stream, other, record});
  free_at_[stream] = std::max(free_at_[stream], free_at_[other]);
}

void ToyProgram::call(const std::string& name, Ns ns) { add_call(name, now_ + ns); }

void ToyProgram::range(const std::string& name, const std::function<void()>& body, std::string_view domain) {
  const Ns start = now_;
  body();
  Interner<std::string> names(raw.timeline.names);
  raw.timeline.ranges.add({start, now_ - start, names(name), domain.empty() ? kNone : names(domain), thread_});
}

Run ToyProgram::run() const {
  Run run = raw;
  normalize(run.timeline);
  return run;
}

Ns ToyProgram::length() const {
  return *std::max_element(free_at_.begin(), free_at_.end()) - raw.timeline.calls.start_ns.front();
}

}  // namespace gpuwork::test
