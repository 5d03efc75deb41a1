#include "reports/qualify/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/model/health.hpp"
#include "reports/qualify/qualification.hpp"

namespace gpuwork {
namespace {

/// Shorter kernels and smaller copies say more about the driver and the host than about the GPU.
constexpr double kLeastKernelNs = 100'000;
constexpr std::int64_t kLeastCopyBytes = 64 << 20;

void add_limit_figure(const Limit& limit, GpuProfile& profile) {
  const bool shared = limit.key.starts_with("shared_");
  // The tensor limits need a library that a machine may lack.
  const bool everywhere = limit.scope == LimitScope::gpu || limit.scope == LimitScope::link;
  const Figure figure{
      limit.title,  limit.unit,   limit.scope, limit.measured, everywhere && limit.peer == kNone && !shared,
      limit.spread, limit.library};
  // A GPU's peers may be near or far; its best one shows the state of its own links.
  const auto [place, is_new] = profile.figures.try_emplace(fmt::format("{}/{}", limit.title, limit.bytes), figure);
  if (!is_new && figure.slowness(place->second.value) < 1) place->second = figure;
}

void add_row_figure(const BenchmarkSummary& row, GpuProfile& profile) {
  if (row.workload.starts_with("limit_") || row.workload == "soak" || row.work.empty()) return;
  std::vector<Param> params = row.params;
  std::erase_if(params, [](const Param& param) { return param.name == "device"; });
  const std::string name = benchmark_name(row.workload, params);
  const auto add = [&](const char* time, const char* what, LimitScope scope, double least_ns) {
    if (const double ns = median_in(row.metrics, time).value_or(0); ns > least_ns) {
      profile.figures[fmt::format("{}/{}/{}/{}", name, time, row.cache, row.tracing)] = {
          fmt::format("{} of {}", what, name), LimitUnit::ns, scope, ns};
    }
  };
  const bool pageable = std::ranges::any_of(row.work, [](const WorkSummary& part) {
    return part.work.source == MemoryKind::pageable || part.work.destination == MemoryKind::pageable;
  });
  const std::int64_t up = row.upload_bytes.value_or(0);
  const std::int64_t down = row.download_bytes.value_or(0);
  if (up == 0 && down == 0) {
    add(metric::kKernel, "kernel time", LimitScope::gpu, kLeastKernelNs);
    add(metric::kDeviceCopy, "copy time", LimitScope::gpu, kLeastKernelNs);
  }
  if (!pageable && up >= kLeastCopyBytes && down == 0) add(metric::kUpload, "upload time", LimitScope::link, 0);
  if (!pageable && down >= kLeastCopyBytes && up == 0) add(metric::kDownload, "download time", LimitScope::link, 0);
}

}  // namespace

double tolerated_slowness(const Figure& figure, const Figure& standard) {
  const LimitScope scope = figure.scope;
  if (scope == LimitScope::power) {
    // A run's spread does not show how chips and their cooling differ, and an erratic GPU must not excuse itself.
    constexpr double kLeast = 1.1, kPerSpread = 3, kMost = 1.3;
    if (figure.library != standard.library) return kMost;
    return std::min(kLeast + kPerSpread * (figure.spread + standard.spread), kMost);
  }
  if (scope == LimitScope::gpu) return 1.05;
  return scope == LimitScope::link ? 1.45 : 3;
}

std::vector<GpuProfile> profile_gpus(const Run& run) {
  auto profiles = transformed(run.devices, [](const Device& device) { return GpuProfile{device}; });
  const std::vector<BenchmarkSummary> rows = summarize_benchmarks(run);
  const std::vector<Limit> limits = find_limits(run, rows);
  for (const Limit& limit : limits) add_limit_figure(limit, profiles[limit.device]);
  for (const Shortfall& shortfall : find_shortfalls(run, limits, find_conditions(run), find_soaks(run))) {
    profiles[shortfall.device].shortfalls.push_back(shortfall.text);
  }

  std::set<Index> used;
  for (const Stream& stream : run.timeline.streams) used.insert(stream.device);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Benchmark& benchmark = run.benchmarks[i];
    used.insert(benchmark.devices.begin(), benchmark.devices.end());
    if (!benchmark.failed() && benchmark.devices.size() == 1) add_row_figure(rows[i], profiles[benchmark.devices[0]]);
    // A soak's wrong results are already laid at the door of the GPU that gave them.
    if (!benchmark.failed() || (benchmark.workload == "soak" && benchmark.verified == false)) continue;
    for (const Index device : std::set(benchmark.devices.begin(), benchmark.devices.end())) {
      profiles[device].failures.push_back(
          fmt::format("{} failed: {}", benchmark.name, benchmark.error.empty() ? "wrong result" : benchmark.error));
    }
  }
  std::vector<GpuProfile> of_used;
  for (const Index device : used) {
    if (device != kNone) of_used.push_back(std::move(profiles[device]));
  }
  return of_used;
}

const std::vector<SharedFact>& shared_facts() {
  static const std::vector<SharedFact> facts{{attribute::kSmCount, "multiprocessors", true},
                                             {attribute::kSmClockKhz, "clock in kHz", true},
                                             {attribute::kMemoryClockKhz, "memory clock in kHz", true},
                                             {attribute::kMemoryBytes, "memory bytes", true},
                                             {attribute::kEccEnabled, "ECC enabled", true},
                                             {attribute::kPcieWidth, "PCIe lanes", true},
                                             {attribute::kPcieMaxGeneration, "PCIe generation", true},
                                             {attribute::kPowerLimitMw, "power limit in mW", false},
                                             {health::before(health::kActiveNvlinks), "active NVLinks", false}};
  return facts;
}

std::optional<std::string> lacking_fact(const Device& device, const SharedFact& fact,
                                        std::optional<std::int64_t> usual) {
  // Drivers keep different amounts of the memory for themselves.
  constexpr double kLeastShare = 0.98;
  const auto own = device.find(fact.key);
  if (!own || !usual || static_cast<double>(*own) >= kLeastShare * static_cast<double>(*usual)) return std::nullopt;
  return fmt::format("{}: {}, not {}", fact.title, format_count(*own), format_count(*usual));
}

}  // namespace gpuwork
