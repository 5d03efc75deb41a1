// The one list of the places where a run points into its own lists and tables.
#pragma once

#include <cstdint>
#include <span>

#include "reports/model/run.hpp"

namespace gpuwork {

enum class Target : std::uint8_t {
  repetitions,
  devices,
  processes,
  names,
  works,
  threads,
  streams,
  calls,
  frames,
  stacks
};

struct Reference {
  const char* place;  ///< As in the report's JSON.
  Target target;
  bool may_be_none = false;
};

inline std::size_t size_of(const Run& run, Target target) {
  const Timeline& timeline = run.timeline;
  const std::array sizes = {run.repetitions.size(),  run.devices.size(),    run.processes.size(),
                            timeline.names.size(),   timeline.works.size(), timeline.threads.size(),
                            timeline.streams.size(), timeline.calls.size(), timeline.frames.size(),
                            timeline.stacks.size()};
  return sizes.at(static_cast<std::size_t>(target));
}

/// Calls `visit(Reference, std::span of Index)`. The derived `operations.range` and `ranges.parent` are left to
/// `normalize`.
void visit_references(auto& run, auto&& visit) {
  const auto one = [&](Reference reference, auto& index) { visit(reference, std::span(&index, 1)); };
  const auto all = [&](Reference reference, auto& column) { visit(reference, std::span(column)); };
  const auto peers = [&](const char* place, auto& work) {
    one({place, Target::devices, true}, work.source_device);
    one({place, Target::devices, true}, work.destination_device);
  };
  for (auto& process : run.processes) one({"processes[].sample", Target::repetitions}, process.repetition);
  for (auto& hang : run.hangs) one({"stuck[].process", Target::processes}, hang.process);
  for (auto& benchmark : run.benchmarks) {
    all({"benchmarks[].devices", Target::devices}, benchmark.devices);
    for (auto& repetition : benchmark.repetitions) {
      one({"benchmarks[].samples[].sample", Target::repetitions}, repetition.repetition);
      for (auto& total : repetition.work) peers("benchmarks[].samples[].work[].work", total.work);
    }
  }
  auto& timeline = run.timeline;
  for (auto& work : timeline.works) peers("timeline.works[]", work);
  for (auto& thread : timeline.threads) one({"timeline.threads[].process", Target::processes}, thread.process);
  for (auto& window : timeline.windows) one({"timeline.windows[].process", Target::processes}, window.process);
  for (auto& stream : timeline.streams) {
    one({"timeline.streams[].process", Target::processes}, stream.process);
    one({"timeline.streams[].device", Target::devices}, stream.device);
  }
  all({"timeline.operations.work", Target::works}, timeline.operations.work);
  all({"timeline.operations.stream", Target::streams}, timeline.operations.stream);
  all({"timeline.operations.call", Target::calls, true}, timeline.operations.call);
  all({"timeline.operations.stack", Target::stacks, true}, timeline.operations.stack);
  all({"timeline.calls.stack", Target::stacks, true}, timeline.calls.stack);
  all({"timeline.calls.name", Target::names}, timeline.calls.name);
  all({"timeline.calls.thread", Target::threads}, timeline.calls.thread);
  all({"timeline.ranges.name", Target::names}, timeline.ranges.name);
  all({"timeline.ranges.domain", Target::names, true}, timeline.ranges.domain);
  all({"timeline.ranges.thread", Target::threads}, timeline.ranges.thread);
  all({"timeline.waits.call", Target::calls}, timeline.waits.call);
  all({"timeline.waits.stream", Target::streams, true}, timeline.waits.stream);
  all({"timeline.waits.event_stream", Target::streams, true}, timeline.waits.event_stream);
  all({"timeline.waits.event_call", Target::calls, true}, timeline.waits.event_call);
  all({"timeline.coefficients.call", Target::calls}, timeline.coefficients.call);
  all({"timeline.allocations.process", Target::processes}, timeline.allocations.process);
  all({"timeline.allocations.device", Target::devices, true}, timeline.allocations.device);
  all({"timeline.allocations.call", Target::calls, true}, timeline.allocations.call);
  all({"timeline.overheads.name", Target::names}, timeline.overheads.name);
  all({"timeline.overheads.thread", Target::threads, true}, timeline.overheads.thread);
  all({"timeline.telemetry.device", Target::devices}, timeline.telemetry.device);
  all({"timeline.live_samples.device", Target::devices}, timeline.live_samples.device);
  all({"timeline.stacks.frame", Target::frames}, timeline.stacks.frame);
  all({"timeline.stacks.parent", Target::stacks, true}, timeline.stacks.parent);
  all({"timeline.host_samples.thread", Target::threads}, timeline.host_samples.thread);
  all({"timeline.host_samples.stack", Target::stacks}, timeline.host_samples.stack);
  all({"timeline.collectives.process", Target::processes}, timeline.collectives.process);
  all({"timeline.collectives.stream", Target::streams, true}, timeline.collectives.stream);
  all({"timeline.collectives.group", Target::names}, timeline.collectives.group);
  all({"timeline.collectives.members", Target::names, true}, timeline.collectives.members);
  all({"timeline.trace_ends.process", Target::processes}, timeline.trace_ends.process);
}

}  // namespace gpuwork
