#include "reports/qualify/conditions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/model/throttle.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {
namespace {

std::optional<ReadingRange> range_of_readings(const std::vector<std::int32_t>& column,
                                              const std::vector<std::size_t>& rows, double scale = 1) {
  std::vector<double> values;
  for (const std::size_t row : rows) {
    if (column[row] != kNone) values.push_back(column[row] * scale);
  }
  if (values.empty()) return std::nullopt;
  const auto [min, max] = std::ranges::minmax(values);
  return ReadingRange{min, median_of(std::move(values)), max};
}

}  // namespace

std::vector<Conditions> find_conditions(const Run& run, const TimeSet& times) {
  const Telemetry& telemetry = run.timeline.telemetry;
  std::map<Index, std::vector<std::size_t>> by_device;
  for (std::size_t row = 0; row < telemetry.size(); ++row) {
    const Ns time = telemetry.time_ns[row];
    if (telemetry.device[row] != kNone && times.within({time, time + 1}) > 0)
      by_device[telemetry.device[row]].push_back(row);
  }
  std::vector<Conditions> all;
  for (const auto& [device, rows] : by_device) {
    Conditions conditions{.device = device,
                          .readings = std::ssize(rows),
                          .sm_clock_mhz = range_of_readings(telemetry.sm_clock_mhz, rows),
                          .memory_clock_mhz = range_of_readings(telemetry.memory_clock_mhz, rows),
                          .power_w = range_of_readings(telemetry.power_mw, rows, 1e-3),
                          .temperature_c = range_of_readings(telemetry.temperature_c, rows)};
    for (const std::size_t row : rows) {
      for (const std::string& reason : throttle_reason_names(telemetry.throttle_reasons[row])) {
        ++conditions.throttled[reason];
      }
    }
    for (auto& [reason, share] : conditions.throttled) share /= static_cast<double>(rows.size());
    all.push_back(std::move(conditions));
  }
  return all;
}

std::vector<Soak> find_soaks(const Run& run) {
  std::vector<Soak> soaks;
  for (const Benchmark& benchmark : run.benchmarks) {
    if (benchmark.workload != "soak") continue;
    for (const BenchmarkRepetition& repetition : benchmark.repetitions) {
      for (std::size_t shard = 0; shard < benchmark.devices.size(); ++shard) {
        const auto noted = [&](const char* what) {
          return counter_in(repetition.counters, fmt::format("shard{}_{}", shard, what)).value_or(0);
        };
        if (noted("rounds") <= 0) continue;
        soaks.push_back({benchmark.devices[shard], integer_param(benchmark, "seconds"), std::llround(noted("rounds")),
                         std::llround(noted("wrong_rounds")), noted("first_ns"), noted("last_ns"),
                         std::llround(noted("tensor_rounds")), std::llround(noted("wrong_tensor_rounds")),
                         counter_in(repetition.counters, fmt::format("shard{}_tensor_flops_per_second", shard))});
      }
    }
  }
  return soaks;
}

}  // namespace gpuwork
