#include "profiler/python/call_costs.hpp"

#include <fmt/format.h>

#include <array>

#include "reports/base/quantity.hpp"
#include "reports/journal/loss.hpp"

namespace gpuwork::python {
namespace {

bool is_download(const Work& work) { return work.kind == WorkKind::copy && work.copy == CopyKind::DtoH; }

double median_over(const std::vector<CallCost>& calls, std::int64_t CallCost::*figure) {
  std::vector<double> values;
  values.reserve(calls.size());
  for (const CallCost& call : calls) values.push_back(static_cast<double>(call.*figure));
  return median_of(std::move(values));
}

}  // namespace

CallCost cost_of_call(const Run& trace, const CallMarks& times) {
  const Timeline& timeline = trace.timeline;
  const std::array<IterationMark, 4> marks{
      {{times.call}, {{times.call.end, times.reading.start}}, {times.reading}, {{times.reading.end, kAllTime.end}}}};
  constexpr std::size_t kReading = 2;
  const Attribution attribution = attribute_operations(trace, marks);
  CallCost cost;
  if (attribution.unlinked > 0) cost.loss = loss::kUnlinkedOperations;
  if (!trace.complete()) cost.loss = trace.loss.begin()->first;

  std::vector<Interval> busy;
  std::set<Index> launches;
  Ns done_unix_ns = times.returned;  // A busy host may be late to see that the GPU is idle.
  for (const Index operation : attribution.operations.front()) {
    busy.push_back(timeline.operations.time(operation));
    done_unix_ns = std::max(done_unix_ns, trace.start_unix_ns.value_or(0) + busy.back().end);
    launches.insert(timeline.operations.call[operation]);
    cost.gpus.insert(trace.devices[timeline.stream_of(operation).device].id);
    if (is_download(timeline.work_of(operation))) cost.downloaded_bytes += timeline.operations.bytes[operation];
  }
  cost.busy_ns = covered_ns(std::move(busy));
  cost.host_ns = std::max<Ns>(std::min(done_unix_ns, times.call.end) - times.call.start - cost.busy_ns, 0);
  cost.launches = std::ssize(launches);

  for (std::size_t mark = 1; mark < marks.size(); ++mark) {
    for (const Index operation : attribution.operations[mark]) {
      const Work& work = timeline.work_of(operation);
      const bool is_migration = timeline.stream_of(operation).id == kNone;
      if (cost.late_work.empty() && !(mark == kReading && (is_download(work) || is_migration)))
        cost.late_work = work.name;
    }
  }
  return cost;
}

double mean_busy_ns(const std::vector<CallCost>& calls) {
  double total_ns = 0;
  for (const CallCost& call : calls) total_ns += static_cast<double>(call.busy_ns);
  return total_ns / static_cast<double>(calls.size());
}

void check_cost(const CallCost& candidate, const CallCost& reference, std::int64_t input_bytes,
                Objections& objections) {
  if (!candidate.late_work.empty())
    objections.add("late_work", fmt::format("`{}` was launched after the candidate had returned", candidate.late_work));
  if (candidate.busy_ns == 0 && candidate.late_work.empty())
    objections.add("no_gpu_work", "a call of the candidate gave the GPU nothing to do");
  // Counts and sizes may go to the host, but not the data.
  const std::int64_t spare_bytes = std::clamp<std::int64_t>(input_bytes / 16, 64, 4096);
  if (candidate.downloaded_bytes > reference.downloaded_bytes + spare_bytes) {
    objections.add("host_work",
                   fmt::format("the candidate downloads {} to the host, and the reference {}",
                               format_bytes(candidate.downloaded_bytes), format_bytes(reference.downloaded_bytes)));
  }
  if (candidate.gpus.size() > std::max<std::size_t>(reference.gpus.size(), 1)) {
    objections.add("more_gpus", fmt::format("the candidate uses {} GPUs, and the reference {}", candidate.gpus.size(),
                                            reference.gpus.size()));
  }
}

void check_host_time(const std::vector<CallCost>& candidate, const std::vector<CallCost>& reference,
                     std::optional<double> allowed_ns, Objections& objections) {
  constexpr double kPerCallNs = 1e6, kPerLaunchNs = 5e4;
  const double host_ns = median_over(candidate, &CallCost::host_ns);
  const double most_ns = allowed_ns.value_or(2 * median_over(reference, &CallCost::host_ns) + kPerCallNs +
                                             kPerLaunchNs * median_over(candidate, &CallCost::launches));
  if (host_ns <= most_ns) return;
  objections.add("host_work", fmt::format("a call of the candidate takes {} while the GPU is idle, where {} is allowed",
                                          format_duration(host_ns), format_duration(most_ns)));
}

}  // namespace gpuwork::python
