#include "reports/journal/live_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/number_text.hpp"
#include "reports/model/throttle.hpp"

namespace gpuwork::journal {
namespace {

/// The share of the SMs' activity that lies in samples with no operation in them or in their neighbours.
double foreign_share(const LiveSamples& samples, const std::vector<Index>& rows, const TimeSet& busy) {
  double all = 0, foreign = 0;
  for (const Index row : rows) {
    const Interval time = samples.time(row);
    const double amount = samples.amount(live::sm_active, row);
    all += amount;
    if (busy.within({time.start - time.length(), time.end + time.length()}) == 0) foreign += amount;
  }
  return all > 0 ? foreign / all : 0;
}

/// The SM clock, if the GPU stayed at it while it worked, and nothing else explains that.
std::optional<std::int64_t> held_clock_mhz(const Run& run, Index device, const TimeSet& busy) {
  constexpr int kLeastReadings = 3;
  constexpr Ns kRiseNs = 100'000'000;  // An idle GPU takes a while to reach its clock.
  const Telemetry& telemetry = run.timeline.telemetry;
  std::optional<std::int64_t> before;
  std::int64_t highest = 0;
  std::vector<std::int64_t> unexplained;
  for (std::size_t row = 0; row < telemetry.size(); ++row) {
    if (telemetry.device[row] != device || telemetry.sm_clock_mhz[row] == kNone) continue;
    if (!before) before = telemetry.sm_clock_mhz[row];
    const Ns time = telemetry.time_ns[row];
    if (busy.within({time - kRiseNs, time}) < kRiseNs / 2 || telemetry.throttle_reasons[row] == kNone) continue;
    highest = std::max<std::int64_t>(highest, telemetry.sm_clock_mhz[row]);
    const std::vector<std::string> reasons = throttle_reason_names(telemetry.throttle_reasons[row]);
    if (std::ranges::count(reasons, "clock setting") == std::ssize(reasons))
      unexplained.push_back(telemetry.sm_clock_mhz[row]);
  }
  const std::int64_t rated = run.devices[device].find(attribute::kSmClockKhz).value_or(0) / 1000;
  const auto readings = std::ranges::count(unexplained, highest);
  const bool held = readings >= kLeastReadings && 10 * readings >= 9 * std::ssize(unexplained) && highest != before &&
                    100 * highest < 97 * rated;
  return held ? std::optional(highest) : std::nullopt;
}

}  // namespace

std::vector<std::string> live_warnings(const Run& run) {
  constexpr double kNotableShare = 0.02;
  const Timeline& timeline = run.timeline;
  const std::vector<std::vector<Index>> rows = timeline.live_samples.by_device(run.devices.size());
  std::vector<std::vector<Interval>> times(run.devices.size());
  for (std::size_t row = 0; row < timeline.operations.size(); ++row) {
    times[timeline.stream_of(row).device].push_back(timeline.operations.time(row));
  }
  std::vector<std::string> warnings;
  for (Index device = 0; device < std::ssize(rows); ++device) {
    if (rows[device].empty()) continue;
    const Device& gpu = run.devices[device];
    const TimeSet busy(std::move(times[device]));
    if (const double share = foreign_share(timeline.live_samples, rows[device], busy); share > kNotableShare) {
      warnings.push_back(
          fmt::format("The live counters of GPU {} hold work that the timeline lacks, such as another process's: {} of "
                      "the SMs' activity came while this run had nothing on it. The run's own figures may be too high.",
                      gpu.id, format_percent(share)));
    }
    if (const auto mhz = held_clock_mhz(run, device, busy)) {
      warnings.push_back(fmt::format(
          "GPU {} worked at no more than {} MHz of its {}, with neither power nor heat as the reason. Live counters "
          "may hold its clocks, which would change all times: compare with a run without --live-counters.",
          gpu.id, format_count(*mhz), format_count(gpu.find(attribute::kSmClockKhz).value_or(0) / 1000)));
    }
  }
  return warnings;
}

}  // namespace gpuwork::journal
