#include "reports/summary/slow_step_summary.hpp"

#include <algorithm>

#include "reports/base/lists.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/model/range_work.hpp"
#include "reports/summary/summary_json.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kMostGrowths = 5;

Index marked_range(const Timeline& timeline, std::string_view name) {
  for (Index range = 0; range < std::ssize(timeline.ranges); ++range) {
    if (timeline.names[timeline.ranges.name[range]] == name && domain_of(timeline, range) == kWatchDomain) return range;
  }
  return kNone;
}

Group ending_in(const Operations& operations, Interval time) {
  Group inside;
  for (Index i = 0; i < std::ssize(operations); ++i) {
    if (operations.end_ns(i) > time.start && operations.end_ns(i) <= time.end) inside.push_back(i);
  }
  return inside;
}

}  // namespace

std::optional<SlowStepSummary> summarize_slow_step(const Run& run, const std::vector<Gap>& gaps,
                                                   const CodeBoundary& boundary) {
  const Timeline& timeline = run.timeline;
  if (std::ranges::count(timeline.names, kWatchDomain) == 0) return std::nullopt;
  const Index slow_range = marked_range(timeline, kSlowStepRange),
              usual_range = marked_range(timeline, kUsualStepRange);
  if (slow_range == kNone || usual_range == kNone) return std::nullopt;
  const Interval time = timeline.ranges.time(slow_range), usual_time = timeline.ranges.time(usual_range);
  const WorkNames names(timeline);
  const Meter meter(run, {.devices_together = true, .work_keys = names.of_work});
  const Group operations = ending_in(timeline.operations, time);
  const Totals slow = meter.measure(operations), usual = meter.measure(ending_in(timeline.operations, usual_time));
  SlowStepSummary summary{.rank = run.processes[timeline.threads[timeline.ranges.thread[slow_range]].process].rank,
                          .time = time,
                          .usual_ns = usual_time.length(),
                          .idle_ns = std::max<Ns>(time.length() - slow.busy_ns, 0),
                          .usual_idle_ns = std::max<Ns>(usual_time.length() - usual.busy_ns, 0)};
  const auto gap = std::ranges::find_if(
      gaps, [&](const Gap& each) { return 2 * common_part(each.time, time).length() > each.time.length(); });
  if (gap != gaps.end()) summary.gap = *gap;

  std::map<Index, Index> longest;
  for (const Index operation : operations) {
    Index& known = longest.try_emplace(names.of_work[timeline.operations.work[operation]], operation).first->second;
    if (timeline.operations.duration_ns[operation] > timeline.operations.duration_ns[known]) known = operation;
  }
  const CodeLines lines(timeline, boundary);
  for (const auto& [name, sum] : slow.by_work) {
    const WorkSum before = value_at(usual.by_work, name).value_or(WorkSum());
    if (sum.ns <= before.ns) continue;
    summary.work.push_back({std::string(names.names[name]), timeline.work_of(longest[name]).kind, sum, before,
                            lines.line_of(timeline.operations.stack[longest[name]])});
  }
  std::ranges::stable_sort(summary.work, {}, [](const WorkGrowth& each) { return each.usual.ns - each.slow.ns; });
  summary.work.resize(std::min(summary.work.size(), kMostGrowths));
  return summary;
}

void to_json(Json& json, const WorkGrowth& work) {
  json = json_object({GPUWORK_MEMBERS(work, name, kind),
                      GPUWORK_MEMBERS(work.slow, count, ns),
                      {"usual_count", work.usual.count},
                      {"usual_ns", work.usual.ns},
                      {"where", work.where}});
}

void to_json(Json& json, const SlowStepSummary& slow) {
  json = json_object({{"rank", slow.rank},
                      {"start_ns", slow.time.start},
                      {"duration_ns", slow.time.length()},
                      GPUWORK_MEMBERS(slow, usual_ns, idle_ns, usual_idle_ns, gap, work)});
}

}  // namespace gpuwork
