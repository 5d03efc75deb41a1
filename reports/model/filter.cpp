#include "reports/model/filter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/error.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/pattern.hpp"
#include "reports/model/intervals.hpp"
#include "reports/model/live_join.hpp"
#include "reports/model/normalize.hpp"
#include "reports/model/range_work.hpp"
#include "reports/model/table.hpp"
#include "reports/model/traced_stretches.hpp"

namespace gpuwork {
namespace {

/// Which of `items` some pattern fits. Each pattern must fit one.
template <class Item, class Fits>
std::vector<bool> chosen_by(const std::vector<std::string>& patterns, const std::vector<Item>& items,
                            std::string_view noun, std::string_view table, const Fits& fits) {
  std::vector<bool> chosen(items.size(), patterns.empty());
  for (const std::string& pattern : patterns) {
    bool any = false;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (fits(pattern, items[i])) chosen[i] = any = true;
    }
    if (!any)
      throw InputError(fmt::format("the run has no {} '{}'; `show --table {}` lists them", noun, pattern, table));
  }
  return chosen;
}

bool device_fits(const std::string& text, const Device& device) {
  const std::string id = std::to_string(device.id);
  return text == id || text == device.host + ":" + id || (text.size() > 4 && device.uuid.starts_with(text));
}

/// A stored list of patterns is one text, which may as well be one pattern with a comma in it.
bool fits_range_pattern(std::string_view patterns, std::string_view name) {
  for (std::size_t comma = 0; comma != std::string_view::npos;
       patterns.remove_prefix(std::min(comma + 2, patterns.size()))) {
    comma = patterns.find(", ");
    if (fits_pattern(patterns, name) || fits_pattern(patterns.substr(0, comma), name)) return true;
  }
  return false;
}

std::vector<OwnedTime> chosen_times(const Timeline& timeline, const std::vector<bool>& names) {
  std::vector<Index> ranges;
  for (Index range = 0; range < std::ssize(timeline.ranges); ++range) {
    if (names[timeline.ranges.name[range]]) ranges.push_back(range);
  }
  return owned_times(timeline, ranges);
}

Index process_of(const Timeline& timeline, const OwnedTime& owned) {
  return timeline.threads[timeline.ranges.thread[owned.range]].process;
}

/// The time between two chosen ranges is no idle time, so the work of each becomes a window.
std::vector<bool> keep_ranges(Run& run, const RunFilter& filter) {
  Timeline& timeline = run.timeline;
  const std::vector<OwnedTime> chosen =
      chosen_times(timeline, chosen_by(filter.ranges, timeline.names, "range", "ranges", fits_pattern));
  const RangeLaunches launches(timeline);
  std::vector<bool> inside(timeline.operations.size());
  TracedStretches stretches(run);
  for (Index i = 0; i < std::ssize(chosen); ++i) {
    for (const Index operation : launches.in(chosen[i])) {
      inside[operation] = true;
      stretches.add(operation, i);
    }
  }
  const auto of_chosen = stretches.spans(chosen.size());
  std::map<Index, std::vector<Interval>> of_process;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    std::ranges::copy(of_chosen[i], std::back_inserter(of_process[process_of(timeline, chosen[i])]));
  }
  timeline.windows.clear();
  for (auto& [process, spans] : of_process) {
    for (const Interval span : unite(std::move(spans))) timeline.windows.push_back({process, span.start, span.end});
  }
  return inside;
}

void trim_host_side(Timeline& timeline, const std::vector<TimeSet>& kept) {
  std::vector<bool> launches(timeline.calls.size());
  for (const Index call : timeline.operations.call) {
    if (call != kNone) launches[call] = true;
  }
  const auto during = [&](const auto& table, Index row) {
    const Interval time{table.start_ns[row], table.start_ns[row] + std::max<Ns>(table.duration_ns[row], 1)};
    const auto meets = [&](const TimeSet& times) { return times.within(time) > 0; };
    const Index thread = table.thread[row];
    return thread == kNone ? std::ranges::any_of(kept, meets) : meets(kept[timeline.threads[thread].process]);
  };
  const std::vector<Index> moved_to =
      keep_rows_if(timeline.calls, [&](Index row) { return launches[row] || during(timeline.calls, row); });
  timeline.repoint_calls(moved_to);
  keep_rows_if(timeline.coefficients, [&](Index row) { return timeline.coefficients.call[row] != kNone; });
  keep_rows_if(timeline.waits, [&](Index row) { return timeline.waits.call[row] != kNone; });
  keep_rows_if(timeline.overheads, [&](Index row) { return during(timeline.overheads, row); });
  keep_rows_if(timeline.host_samples, [&](Index row) { return during(timeline.host_samples, row); });

  const RangeLaunches remaining(timeline);
  const auto owns_work = [&](Index range) {
    const std::vector<OwnedTime> owned = owned_times(timeline, {&range, 1});
    return !owned.empty() && !remaining.in(owned.front()).empty();
  };
  keep_rows_if(timeline.ranges, [&](Index row) { return during(timeline.ranges, row) || owns_work(row); });
}

}  // namespace

std::vector<TimeSet> kept_host_times(const Run& run, const RunFilter& filter) {
  const Interval window = filter.window();
  std::vector<std::vector<Interval>> times(run.processes.size(),
                                           filter.ranges.empty() ? std::vector{window} : std::vector<Interval>());
  if (!filter.ranges.empty()) {
    const std::vector<bool> names = transformed(run.timeline.names, [&](const std::string& name) {
      return std::ranges::any_of(filter.ranges,
                                 [&](const std::string& each) { return fits_range_pattern(each, name); });
    });
    for (const OwnedTime& owned : chosen_times(run.timeline, names)) {
      const Interval time = common_part(owned.time, window);
      if (time.length() > 0) times[process_of(run.timeline, owned)].push_back(time);
    }
  }
  return std::vector<TimeSet>(times.begin(), times.end());
}

void filter_run(Run& run, const RunFilter& filter) {
  if (filter.empty()) return;
  Timeline& timeline = run.timeline;
  const std::vector<bool> devices = chosen_by(filter.devices, run.devices, "GPU", "devices", device_fits);
  const auto names = [](const std::string& pattern, const std::string& kernel) {
    return fits_pattern("*" + pattern + "*", kernel);
  };
  const std::vector<bool> works =
      chosen_by(filter.kernels, timeline.works, "kernel", "kernels", [&](const std::string& pattern, const Work& work) {
        return work.kind == WorkKind::kernel && names(pattern, work.name);
      });
  for (std::size_t work = 0; work < works.size() && !filter.kernels.empty(); ++work) {
    if (!works[work] || timeline.works[work].sampled_graph == 0) continue;
    throw InputError(
        "--kernel would count only the sampled replays of a graph. Without it, the table of kernels, their "
        "rows in compare, and budgets that name one stand for all replays");
  }
  const auto left_out = [&](const std::string& kernel) {
    return !filter.kernels.empty() &&
           std::ranges::none_of(filter.kernels, [&](const auto& each) { return names(each, kernel); });
  };
  std::erase_if(run.counters, [&](const KernelCounters& each) { return left_out(each.kernel); });
  std::erase_if(run.sampled_code, [&](const CodeProfile& each) { return left_out(each.function); });
  const Interval window = filter.window();
  const std::vector<bool> in_range =
      filter.ranges.empty() ? std::vector<bool>(timeline.operations.size(), true) : keep_ranges(run, filter);

  Operations& operations = timeline.operations;
  std::vector<bool> kept(operations.size());
  for (std::size_t row = 0; row < kept.size(); ++row) {
    kept[row] = devices[timeline.stream_of(row).device] && works[operations.work[row]] && in_range[row] &&
                operations.start_ns[row] >= window.start && operations.start_ns[row] < window.end;
  }
  keep_live_samples_of(run, kept);
  keep_rows_if(operations, [&](Index row) { return kept[row]; });
  if (operations.size() == 0) throw InputError("no GPU work passes the filter");
  keep_rows_if(timeline.collectives, [&](Index row) { return timeline.kernel_of_collective(row) != kNone; });
  timeline.trace_ends = {};  // What is missing now may have happened.
  trim_host_side(timeline, kept_host_times(run, filter));
  normalize(timeline);
}

}  // namespace gpuwork
