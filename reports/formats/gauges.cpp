#include "reports/formats/gauges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace gpuwork {
namespace {

void set_gauge(Gauge& gauge, Ns time_ns, std::int64_t value) {
  if (!gauge.time_ns.empty() && gauge.time_ns.back() == time_ns) {
    gauge.value.back() = value;
  } else {
    gauge.time_ns.push_back(time_ns);
    gauge.value.push_back(value);
  }
}

std::string_view memory_gauge_name(MemoryKind memory) {
  if (memory == MemoryKind::pinned) return "Pinned memory";
  if (memory == MemoryKind::pageable) return "Pageable memory";
  return memory == MemoryKind::managed ? "Managed memory" : "Device memory";
}

// One for each process: what a process leaves allocated at its exit must not be added to the next one's.
void add_memory_gauges(const Run& run, std::vector<Gauge>& gauges) {
  const Allocations& table = run.timeline.allocations;
  std::map<std::tuple<Index, std::string_view, Index>, Gauge> found;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const MemoryKind memory = table.memory[row];
    const bool on_host =
        memory == MemoryKind::pinned || memory == MemoryKind::pageable || memory == MemoryKind::managed;
    Gauge& gauge = found[{on_host ? kNone : table.device[row], memory_gauge_name(memory), table.process[row]}];
    const std::int64_t before = gauge.value.empty() ? 0 : gauge.value.back();
    const std::int64_t bytes = std::max<std::int64_t>(table.bytes[row], 0);
    // A timeline that was cut holds releases without their allocations.
    set_gauge(gauge, table.time_ns[row],
              std::max<std::int64_t>(before + (table.released[row] != 0 ? -bytes : bytes), 0));
  }
  for (auto& [key, gauge] : found) {
    std::tie(gauge.device, gauge.name, gauge.process) = key;
    gauge.unit = "bytes";
    if (gauge.device != kNone && gauge.process != kNone && run.processes.size() > 1) {
      gauge.name += fmt::format(", pid {}", run.processes[gauge.process].pid);
    }
    gauges.push_back(std::move(gauge));
  }
}

void add_telemetry_gauges(const Telemetry& table, std::vector<Gauge>& gauges) {
  const auto add = [&](const char* name, const char* unit, const std::vector<std::int32_t>& column, int divisor) {
    std::map<Index, Gauge> by_device;
    for (std::size_t row = 0; row < table.size(); ++row) {
      if (column[row] == kNone) continue;
      set_gauge(by_device[table.device[row]], table.time_ns[row], (column[row] + divisor / 2) / divisor);
    }
    for (auto& [device, gauge] : by_device) {
      gauges.push_back({name, unit, device, kNone, std::move(gauge.time_ns), std::move(gauge.value)});
    }
  };
  add("SM clock", "MHz", table.sm_clock_mhz, 1);
  add("Memory clock", "MHz", table.memory_clock_mhz, 1);
  add("Power", "W", table.power_mw, 1000);
  add("Temperature", "°C", table.temperature_c, 1);
}

/// They read 0 where there is no sample.
void add_live_gauges(const Run& run, std::vector<Gauge>& gauges) {
  const LiveSamples& table = run.timeline.live_samples;
  const std::vector<std::vector<Index>> rows = table.by_device(run.devices.size());
  for (Index device = 0; device < std::ssize(rows); ++device) {
    const auto add = [&](const char* name, const char* unit, live::Counter counter, double scale) {
      constexpr double kHighest = 1e12;
      Gauge gauge{name, unit, device};
      for (const Index row : rows[device]) {
        if (table.values[counter][row] == kNone) continue;
        const double rate = table.amount(counter, row) / static_cast<double>(table.duration_ns[row]);
        const std::int64_t value = std::llround(std::min(rate * scale, kHighest));
        const bool goes_on = !gauge.time_ns.empty() && gauge.time_ns.back() == table.start_ns[row];
        if (goes_on && gauge.value.end()[-2] == value) {
          gauge.time_ns.back() = table.time(row).end;
          continue;
        }
        set_gauge(gauge, table.start_ns[row], value);
        set_gauge(gauge, table.time(row).end, 0);
      }
      if (!gauge.time_ns.empty()) gauges.push_back(std::move(gauge));
    };
    add("Memory reads", "GB/s", live::dram_read, 1);
    add("Memory writes", "GB/s", live::dram_write, 1);
    add("SMs active", "%", live::sm_active, 100);
    add("Tensor pipes active", "%", live::tensor_active, 100);
    add("PCIe in", "MB/s", live::pcie_in, 1000);
    add("PCIe out", "MB/s", live::pcie_out, 1000);
  }
}

}  // namespace

std::vector<Gauge> state_gauges(const Run& run) {
  std::vector<Gauge> gauges;
  add_live_gauges(run, gauges);
  add_memory_gauges(run, gauges);
  add_telemetry_gauges(run.timeline.telemetry, gauges);
  return gauges;
}

std::vector<Gauge> bandwidth_gauges(const Timeline& timeline) {
  const Operations& table = timeline.operations;
  // Whole numbers, so that the sum returns to exactly 0.
  std::map<std::pair<Index, CopyKind>, std::vector<std::pair<Ns, std::int64_t>>> changes;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const Work& work = timeline.work_of(row);
    if (work.kind != WorkKind::copy || table.bytes[row] <= 0 || table.duration_ns[row] <= 0) continue;
    const std::int64_t rate =
        std::llround(1e3 * static_cast<double>(table.bytes[row]) / static_cast<double>(table.duration_ns[row]));
    auto& list = changes[{timeline.stream_of(row).device, work.copy}];
    list.emplace_back(table.start_ns[row], rate);
    list.emplace_back(table.end_ns(row), -rate);
  }
  std::vector<Gauge> gauges;
  for (auto& [key, list] : changes) {
    std::sort(list.begin(), list.end());
    Gauge gauge{.name = fmt::format("Copy bandwidth {}", name_of(key.second)), .unit = "MB/s", .device = key.first};
    std::int64_t sum = 0;
    for (const auto& [time_ns, change] : list) set_gauge(gauge, time_ns, sum += change);
    gauges.push_back(std::move(gauge));
  }
  return gauges;
}

}  // namespace gpuwork
