// Turns a recorded timeline into subjects: sums for each run of the program, in all, by range and by kernel.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "reports/gate/subject.hpp"
#include "reports/model/transfer_cost.hpp"

namespace gpuwork {
namespace {

struct WorkSum {
  std::int64_t count = 0, bytes = 0;
  Ns time_ns = 0;
};

/// What one subject did in one run of the program.
struct PartTally {
  std::map<Index, WorkSum> work;
  std::map<Index, std::vector<Interval>> transfers;  ///< By device.
  std::optional<Ns> wall_ns, span_ns;
};

using TallyBySample = std::map<Index, PartTally>;

struct ProgramTally {
  TallyBySample total;
  std::map<Index, TallyBySample> ranges;  ///< By name.
};

Index sample_of_process(const Run& run, Index process) { return process == kNone ? 0 : run.processes[process].sample; }

/// The names of a range and of those around it, each once: a recursive range must not count its work twice.
void enclosing_names(const Ranges& ranges, Index range, std::vector<Index>& names) {
  names.clear();
  for (; range != kNone; range = ranges.parent[range]) {
    if (std::find(names.begin(), names.end(), ranges.name[range]) == names.end()) names.push_back(ranges.name[range]);
  }
}

void tally_operations(const Run& run, ProgramTally& tally) {
  const Timeline& timeline = run.timeline;
  const Operations& operations = timeline.operations;
  const std::vector<Interval> stretches = transfer_stretches(timeline);
  std::map<Index, Ns> first_start;
  std::vector<Index> names;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const Stream& stream = timeline.stream_of(i);
    const Index sample = sample_of_process(run, stream.process);
    const auto add_to = [&](PartTally& part) {
      WorkSum& sum = part.work[operations.work[i]];
      sum.count += 1;
      sum.bytes += std::max<std::int64_t>(operations.bytes[i], 0);
      sum.time_ns += operations.duration_ns[i];
      if (stretches[i].length() > 0) part.transfers[stream.device].push_back(stretches[i]);
    };
    PartTally& total = tally.total[sample];
    add_to(total);
    const Ns start = first_start.try_emplace(sample, operations.start_ns[i]).first->second;
    total.span_ns = std::max(total.span_ns.value_or(0), operations.end_ns(i) - start);
    total.wall_ns = run.samples[sample].wall_ns;
    enclosing_names(timeline.ranges, operations.range[i], names);
    for (const Index name : names) add_to(tally.ranges[name][sample]);
  }
}

void tally_range_times(const Run& run, ProgramTally& tally) {
  const Ranges& ranges = run.timeline.ranges;
  std::vector<Index> outer;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    enclosing_names(ranges, ranges.parent[i], outer);
    const bool recursive = std::find(outer.begin(), outer.end(), ranges.name[i]) != outer.end();
    if (recursive || ranges.scope[i] == RangeScope::instant) continue;
    const Index sample = sample_of_process(run, run.timeline.threads[ranges.thread[i]].process);
    std::optional<Ns>& wall_ns = tally.ranges[ranges.name[i]][sample].wall_ns;
    wall_ns = wall_ns.value_or(0) + ranges.duration_ns[i];
  }
}

BenchmarkSample sample_from_tally(const Run& run, Index index, const PartTally& tally) {
  BenchmarkSample sample{.sample = index, .controls = run.samples[index].controls};
  const auto add = [&](std::string_view metric, Ns time_ns) {
    Series& series = sample.metrics[std::string(metric)];
    series.count = 1;
    series.median += static_cast<double>(time_ns);
  };
  for (const auto& [position, sum] : tally.work) {
    const Work& work = run.timeline.works[position];
    sample.work.push_back({work, sum.count, sum.bytes, {.count = 1, .median = static_cast<double>(sum.time_ns)}});
    if (!metric_of(work).empty()) add(metric_of(work), sum.time_ns);
  }
  for (const auto& [device, stretches] : tally.transfers) add(metric::kTransferCost, covered_ns(stretches));
  if (tally.span_ns) add(metric::kSpan, *tally.span_ns);
  if (tally.wall_ns) add(metric::kWall, *tally.wall_ns);
  return sample;
}

/// As in older Kineto traces.
bool in_whole_microseconds(const Run& run) {
  const std::vector<Ns>& durations = run.timeline.operations.duration_ns;
  return run.source == "kineto" &&
         std::all_of(durations.begin(), durations.end(), [](Ns ns) { return ns % 1000 == 0; });
}

std::string program_failure(const Run& run) {
  for (const Sample& sample : run.samples) {
    const std::int64_t status = sample.exit_status.value_or(0);
    if (status != 0) return fmt::format("the program exited with status {}", status);
  }
  return "";
}

}  // namespace

std::vector<Subject> recorded_subjects(const Run& run) {
  ProgramTally tally;
  tally_operations(run, tally);
  if (tally.total.empty() && program_failure(run).empty()) return {};
  tally_range_times(run, tally);

  std::map<std::string, TallyBySample> kernels;
  for (const auto& [sample, total] : tally.total) {
    for (const auto& [position, sum] : total.work) {
      const Work& work = run.timeline.works[position];
      if (work.kind == WorkKind::kernel) kernels[work.name][sample].work[position] = sum;
    }
  }
  std::set<Index> devices;
  for (const Index stream : run.timeline.operations.stream) devices.insert(run.timeline.streams[stream].device);
  devices.erase(kNone);

  const double rounding_ns = in_whole_microseconds(run) ? 1000 : 0;
  std::vector<Subject> subjects;
  const auto append = [&](SubjectKind kind, const std::string& name, const TallyBySample& tallies) {
    Subject& subject = subjects.emplace_back();
    subject.kind = kind;
    subject.name = subject.workload = name;
    subject.devices.assign(devices.begin(), devices.end());
    subject.rounding_ns = rounding_ns;
    subject.whole_kernel_ns = typical_ns(subjects.front(), metric::kKernel).value_or(0);
    subject.whole_span_ns = typical_ns(subjects.front(), metric::kSpan).value_or(0);
    for (const auto& [sample, part] : tallies) subject.samples.push_back(sample_from_tally(run, sample, part));
  };
  append(SubjectKind::total, "total", tally.total);
  subjects.front().error = program_failure(run);
  for (const auto& [name, tallies] : tally.ranges) {
    if (name != kNone) append(SubjectKind::range, run.timeline.names[name], tallies);
  }
  for (const auto& [name, tallies] : kernels) append(SubjectKind::kernel, name, tallies);
  return subjects;
}

}  // namespace gpuwork
