#include "reports/journal/live_readings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/error.hpp"
#include "reports/journal/fragments.hpp"
#include "reports/journal/live_warnings.hpp"
#include "reports/journal/loss.hpp"
#include "reports/model/check.hpp"
#include "reports/model/traced_stretches.hpp"

namespace gpuwork::journal {
namespace {

/// CUDA's driver does not say whether a UUID is that of a GPU or of a MIG instance.
std::string without_kind(std::string_view uuid) { return std::string(uuid.substr(uuid.find('-') + 1)); }

std::vector<std::vector<Interval>> spans_by_device(const Run& run) {
  TracedStretches stretches(run);
  for (Index operation = 0; operation < std::ssize(run.timeline.operations); ++operation) {
    stretches.add(operation, run.timeline.stream_of(operation).device);
  }
  return stretches.spans(run.devices.size());
}

}  // namespace

void LiveReadings::add(const LiveSample& sample) {
  if (sample.duration_ns > kMaxTimeNs) throw InputError("a sample's duration is out of range");
  by_uuid_[without_kind(sample.uuid.view)].samples.push_back(
      {.start_ns = sample.start.unix_ns, .duration_ns = sample.duration_ns, .values = sample.values});
}

void LiveReadings::add(const LiveProblem& problem) {
  by_uuid_[without_kind(problem.uuid.view)].problems.push_back({std::string(problem.text.view), problem.lost});
}

void LiveReadings::add_to(Run& run) const {
  if (by_uuid_.empty() && !run.settings.contains("live_counters")) return;
  const std::vector<std::vector<Interval>> spans = spans_by_device(run);
  std::vector<LiveSamples::Row> rows;
  for (Index device = 0; device < std::ssize(run.devices); ++device) {
    if (spans[device].empty()) continue;
    const TimeSet traced(spans[device]);
    const std::size_t earlier_rows = rows.size();
    bool has_problem = false, was_sampled = false;
    for (const std::string& uuid : {std::string(), without_kind(run.devices[device].uuid)}) {
      const auto found = by_uuid_.find(uuid);
      if (found == by_uuid_.end()) continue;
      for (const auto& [text, lost] : found->second.problems) {
        add_warning(run, text);
        if (lost) ++run.loss[loss::kLiveSamples];
      }
      has_problem = has_problem || !found->second.problems.empty();
      was_sampled = was_sampled || !found->second.samples.empty();
      for (LiveSamples::Row row : found->second.samples) {
        row.device = device;
        row.start_ns -= run.start_unix_ns.value_or(0);
        const Ns inside = traced.within({row.start_ns, row.start_ns + row.duration_ns});
        // A sample at the edge of a window may hold work that was not traced.
        if (inside > 0 && (inside == row.duration_ns || run.timeline.windows.empty())) rows.push_back(row);
      }
    }
    if (rows.size() > earlier_rows || (has_problem && !was_sampled)) continue;
    const char* why =
        was_sampled ? "none of its samples lies within the traced work"
                    : "it gave no samples. CUDA_VISIBLE_DEVICES must show it to gpuwork, and not only to the program";
    add_warning(run, fmt::format("No live counters of GPU {}: {}.", run.devices[device].id, why));
  }
  std::ranges::stable_sort(rows, {}, &LiveSamples::Row::start_ns);
  for (const LiveSamples::Row& row : rows) run.timeline.live_samples.add(row);
  for (const std::string& warning : live_warnings(run)) add_warning(run, warning);
}

}  // namespace gpuwork::journal
