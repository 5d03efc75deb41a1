#include "reports/qualify/shortfalls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/base/number_text.hpp"
#include "reports/model/health.hpp"

namespace gpuwork {
namespace {

/// A GPU that reaches its power cap as it warms up gives up a few percent of its clock.
constexpr double kMostSoakDrift = 0.05;

/// Reaching the power cap under load is by design.
constexpr std::array kFaultyThrottling{"thermal", "hardware slowdown", "power brake"};

/// A report without a timeline has no telemetry, but each row has one reading.
void add_throttled_rows(const Run& run, std::vector<Shortfall>& found) {
  std::set<std::pair<Index, std::string>> seen;
  for (const Benchmark& row : run.benchmarks) {
    for (const BenchmarkRepetition& repetition : row.repetitions) {
      for (const std::string& reason : repetition.throttle_reasons) {
        if (std::ranges::count(kFaultyThrottling, reason) == 0 || row.devices.empty()) continue;
        if (!seen.emplace(row.devices.front(), reason).second) continue;
        found.push_back(
            {row.devices.front(), "throttling", fmt::format("it was throttled ({}) in {}", reason, row.name)});
      }
    }
  }
}

/// Adds a shortfall if both attributes are known and the first is less; `text` has a place for each.
void note_if_less(const Device& device, const std::string& low, const std::string& high, Shortfall shortfall,
                  std::vector<Shortfall>& found, std::int64_t unit = 1) {
  const auto less = device.find(low);
  const auto more = device.find(high);
  if (!less || !more || *less >= *more) return;
  shortfall.text = fmt::format(fmt::runtime(shortfall.text), *less / unit, *more / unit);
  found.push_back(std::move(shortfall));
}

}  // namespace

std::vector<Shortfall> device_shortfalls(const Device& device, Index position) {
  using health::after;
  using health::before;
  std::vector<Shortfall> found;
  const auto below = [&](const char* key, const char* best, const char* text, std::int64_t unit = 1) {
    note_if_less(device, key, best, {position, key, text}, found, unit);
  };
  const auto grew = [&](const char* key, const char* text) {
    note_if_less(device, before(key), after(key), {position, key, text}, found);
  };
  const auto any = [&](const char* key, const char* text) {
    const std::int64_t count = std::max(device.find(before(key)), device.find(after(key))).value_or(0);
    if (count > 0) found.push_back({position, key, fmt::format(fmt::runtime(text), count)});
  };
  below(attribute::kPcieWidth, attribute::kPcieMaxWidth, "the PCIe link has {} of its {} lanes");
  below(attribute::kPcieMaxGeneration, attribute::kPcieGpuMaxGeneration,
        "the PCIe slot is of generation {}, and the GPU of {}");
  below(attribute::kPowerLimitMw, attribute::kDefaultPowerLimitMw, "the power limit is {} W, not the default {} W",
        1000);
  any(health::kUncorrectedEccErrors, "uncorrected ECC errors since the driver was loaded: {}");
  any(health::kRemapPending, "a memory row waits to be remapped, which takes a reset of the GPU");
  any(health::kRemapFailed, "remapping a memory row has failed");
  grew(health::kCorrectedEccErrors, "corrected ECC errors rose from {} to {} during the run");
  grew(health::kRemappedRows, "remapped memory rows rose from {} to {} during the run");
  grew(health::kPcieReplays, "PCIe replays rose from {} to {} during the run");
  note_if_less(device, after(health::kActiveNvlinks), before(health::kActiveNvlinks),
               {position, health::kActiveNvlinks, "only {} of {} NVLinks were still active after the run"}, found);
  return found;
}

std::vector<Shortfall> find_shortfalls(const Run& run, const std::vector<Limit>& limits,
                                       const std::vector<Conditions>& conditions, const std::vector<Soak>& soaks) {
  std::vector<Shortfall> found;
  for (Index device = 0; device < std::ssize(run.devices); ++device) {
    std::ranges::move(device_shortfalls(run.devices[device], device), std::back_inserter(found));
  }
  for (const Limit& limit : limits) {
    if (!limit.falls_short) continue;
    found.push_back({limit.device, limit.key,
                     fmt::format("{} is {}, only {} of the theoretical {}", limit.title,
                                 format_limit(limit.measured, limit.unit), format_percent(limit.share().value_or(0)),
                                 format_limit(limit.theoretical.value_or(0), limit.unit))});
  }
  for (const Conditions& gpu : conditions) {
    for (const char* reason : kFaultyThrottling) {
      if (!gpu.throttled.contains(reason)) continue;
      found.push_back({gpu.device, "throttling",
                       fmt::format("it was throttled ({}) in {} of the readings", reason,
                                   format_percent(gpu.throttled.at(reason)))});
    }
  }
  if (conditions.empty()) add_throttled_rows(run, found);
  for (const Soak& soak : soaks) {
    if (soak.wrong_rounds > 0) {
      found.push_back({soak.device, "soak",
                       fmt::format("{} of the soak's {} rounds gave a wrong result", soak.wrong_rounds, soak.rounds)});
    }
    if (soak.wrong_tensor_rounds > 0) {
      found.push_back({soak.device, "soak",
                       fmt::format("{} of the soak's {} rounds on the tensor cores gave a wrong result",
                                   soak.wrong_tensor_rounds, soak.tensor_rounds)});
    }
    if (soak.drift() > kMostSoakDrift) {
      found.push_back(
          {soak.device, "soak", fmt::format("it became {} slower during the soak", format_percent(soak.drift()))});
    }
  }
  std::ranges::stable_sort(found, {}, &Shortfall::device);
  return found;
}

}  // namespace gpuwork
