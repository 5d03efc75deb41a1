#include "reports/qualify/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/qualify/row_facts.hpp"
#include "reports/qualify/tensor_format.hpp"

namespace gpuwork {
namespace {

// The least shares of the theoretical values that healthy GPUs reach. Memory with ECC in band loses an eighth, a card
// at its power cap loses clock, and PCIe's packet headers take a sixth or more; half a link is below half.
constexpr double kLeastMemoryShare = 0.7;
constexpr double kLeastArithmeticShare = 0.75;
constexpr double kLeastLinkShare = 0.55;
/// Smaller sizes measure a cache or a latency, not the limit.
constexpr std::int64_t kLeastMemoryBytes = 256 << 20;
constexpr std::int64_t kLeastLinkBytes = 16 << 20;
constexpr std::int64_t kLeastTensorSide = 4096;

constexpr std::string_view kTensorKeyPrefix = "tensor_";

/// Adds the limits that one row measures.
class LimitReader {
 public:
  LimitReader(const Run& run, const Benchmark& benchmark, const BenchmarkSummary& row, std::vector<Limit>& limits)
      : run_(run), benchmark_(benchmark), row_(row), limits_(limits), bytes_(integer_param(benchmark, "bytes")) {}

  void read() {
    const std::string& workload = benchmark_.workload;
    const Ceilings theory = theoretical_ceilings(run_.devices[benchmark_.devices.front()]);
    if (workload == "limit_memory" && bytes_ >= kLeastMemoryBytes) {
      add_kernel_rate({"memory_bandwidth", "memory bandwidth"}, theory.memory_bytes_per_second, kLeastMemoryShare);
    } else if (workload == "limit_l2") {
      add_kernel_rate({"l2_bandwidth", "L2 bandwidth"}, std::nullopt, 0);
    } else if (workload == "limit_fp32") {
      add_kernel_rate({"fp32", "FP32", LimitUnit::flops_per_second}, theory.fp32_flops_per_second,
                      kLeastArithmeticShare);
    } else if (workload == "limit_fp64") {
      add_kernel_rate({"fp64", "FP64", LimitUnit::flops_per_second}, theory.fp64_flops_per_second,
                      kLeastArithmeticShare);
    } else if (const std::string format = declared_tensor_format(benchmark_); !format.empty()) {
      read_tensor(format, value_at(theory.tensor_flops_per_second, format));
    } else if (workload == "limit_launch") {
      add_latency("launch_latency", "launch and wait", metric::kUntracedWall, 1);
    } else if (workload == "limit_graph") {
      read_graph();
    } else if (workload == "limit_link" && bytes_ >= kLeastLinkBytes) {
      read_link(theory.link_bytes_per_second);
    } else if (workload == "limit_all_links" && bytes_ >= kLeastLinkBytes) {
      read_all_links();
    } else if (workload == "limit_peer") {
      read_peers();
    }
  }

 private:
  /// `amount` of work took `ns`; for a latency it is the number of launches.
  void add(Limit limit, std::optional<double> amount, std::optional<double> ns, double least_share) {
    if (amount.value_or(0) <= 0 || ns.value_or(0) <= 0) return;
    limit.measured = limit.unit == LimitUnit::ns ? *ns / *amount : *amount / *ns * 1e9;
    limit.bytes = bytes_;
    if (limit.device == kNone) limit.device = benchmark_.devices.front();
    // Copies that beat PCIe took another way, such as NVLink to the CPU.
    if (limit.unit == LimitUnit::bytes_per_second && limit.scope != LimitScope::gpu && limit.share() > 1.0)
      limit.theoretical.reset();
    limit.falls_short = limit.share().value_or(1) < least_share;
    limits_.push_back(std::move(limit));
  }

  void add_kernel_rate(Limit limit, std::optional<double> theoretical, double least_share) {
    const auto amount = limit.unit == LimitUnit::flops_per_second ? benchmark_.flops : benchmark_.bytes;
    limit.theoretical = theoretical;
    add(std::move(limit), amount, median_in(row_.metrics, metric::kKernel), least_share);
  }

  void add_latency(const char* key, const char* title, const char* time, double launches) {
    add({key, title, LimitUnit::ns, LimitScope::host}, launches, median_in(row_.metrics, time), 0);
  }

  /// How near the theory a healthy GPU comes depends on its power limit and on the library, so no share is too low.
  void read_tensor(const std::string& format, std::optional<double> theoretical) {
    bytes_ = integer_param(benchmark_, "side");
    if (bytes_ < kLeastTensorSide) return;
    add_kernel_rate({.key = std::string(kTensorKeyPrefix) + format,
                     .title = tensor_title(format),
                     .unit = LimitUnit::flops_per_second,
                     .scope = LimitScope::power,
                     .spread = value_at(row_.metrics, metric::kKernel).value_or(MetricSummary{}).spread.value_or(0),
                     .library = counter_in(row_.counters, "cublaslt_version").value_or(0)},
                    theoretical, 0);
  }

  void read_graph() {
    const std::int64_t nodes = integer_param(benchmark_, "nodes");
    if (nodes == 1) add_latency("graph_latency", "graph launch and wait", metric::kUntracedWall, 1);
    if (nodes == 100) add_latency("graph_node", "node of a graph", metric::kUntracedWall, 100);
  }

  void read_link(std::optional<double> each_way) {
    const std::string direction = word_param(benchmark_, "direction");
    const auto bytes = static_cast<double>(bytes_);
    if (direction == "both") {
      // Behind equal links, healthy hosts give anything from one way's rate to twice that.
      add({.key = "both_ways",
           .title = "both ways at once",
           .scope = LimitScope::host,
           .theoretical = each_way ? std::optional(2 * *each_way) : std::nullopt},
          2 * bytes, median_in(row_.metrics, metric::kBusy), 0);
    } else {
      add({.key = direction, .title = direction, .scope = LimitScope::link, .theoretical = each_way}, bytes,
          median_in(row_.metrics, direction + "_ns"), kLeastLinkShare);
    }
  }

  /// Many healthy servers put two GPUs behind one link, so a low share is shown but not flagged.
  void read_all_links() {
    const std::string direction = word_param(benchmark_, "direction");
    for (std::size_t shard = 0; shard < benchmark_.devices.size(); ++shard) {
      const Index device = benchmark_.devices[shard];
      add({.key = "shared_" + direction,
           .title = fmt::format("{}, {} at once", direction, benchmark_.devices.size()),
           .scope = LimitScope::link,
           .device = device,
           .theoretical = theoretical_ceilings(run_.devices[device]).link_bytes_per_second},
          static_cast<double>(bytes_), link_busy_ns(device), 0);
    }
  }

  /// Shards on one GPU may take turns at its copy engine, and then each has waited for the others.
  [[nodiscard]] double link_busy_ns(Index device) const {
    double sum = 0;
    for (std::size_t shard = 0; shard < benchmark_.devices.size(); ++shard) {
      if (benchmark_.devices[shard] == device) sum += phase_busy_ns(fmt::format("shard {}", shard)).value_or(0);
    }
    return std::min(sum, median_in(row_.metrics, metric::kBusy).value_or(sum));
  }

  void read_peers() {
    constexpr std::int64_t kMostLatencyBytes = 4096;
    if (bytes_ > kMostLatencyBytes && bytes_ < kLeastLinkBytes) return;
    const bool latency = bytes_ <= kMostLatencyBytes;
    for (std::size_t from = 0; from < benchmark_.devices.size(); ++from) {
      for (std::size_t to = 0; to < benchmark_.devices.size(); ++to) {
        add({.key = latency ? "peer_latency" : "peer_bandwidth",
             .title = latency ? "peer latency" : "peer bandwidth",
             .unit = latency ? LimitUnit::ns : LimitUnit::bytes_per_second,
             .scope = latency ? LimitScope::host : LimitScope::link,
             .device = benchmark_.devices[from],
             .peer = benchmark_.devices[to]},
            latency ? 1 : static_cast<double>(bytes_), phase_busy_ns(fmt::format("{} to {}", from, to)), 0);
      }
    }
  }

  [[nodiscard]] std::optional<double> phase_busy_ns(const std::string& name) const {
    const auto phase = std::ranges::find(row_.phases, name, &PhaseSummary::name);
    return phase == row_.phases.end() ? std::nullopt : median_in(phase->metrics, metric::kBusy);
  }

  const Run& run_;
  const Benchmark& benchmark_;
  const BenchmarkSummary& row_;
  std::vector<Limit>& limits_;
  std::int64_t bytes_;
};

}  // namespace

std::vector<Limit> find_limits(const Run& run, const std::vector<BenchmarkSummary>& rows) {
  std::vector<Limit> limits;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Benchmark& benchmark = run.benchmarks[i];
    if (!benchmark.failed() && !benchmark.devices.empty()) LimitReader(run, benchmark, rows[i], limits).read();
  }
  std::ranges::stable_sort(limits, {}, &Limit::device);
  return limits;
}

Ceilings best_known_ceilings(const Run& run, const std::vector<Limit>& limits, Index device) {
  const auto measured_or = [&](std::string_view key, std::optional<double> theoretical) {
    std::optional<double> best;
    for (const Limit& limit : limits) {
      if (limit.device == device && limit.key == key) best = std::max(best.value_or(0), limit.measured);
    }
    return best ? best : theoretical;
  };
  std::map<std::string, double> tensor;
  for (const Limit& limit : limits) {
    if (limit.device != device || !limit.key.starts_with(kTensorKeyPrefix)) continue;
    double& best = tensor[limit.key.substr(kTensorKeyPrefix.size())];
    best = std::max(best, limit.measured);
  }
  const Ceilings theory = theoretical_ceilings(run.devices[device]);
  return {.memory_bytes_per_second = measured_or("memory_bandwidth", theory.memory_bytes_per_second),
          .fp32_flops_per_second = measured_or("fp32", theory.fp32_flops_per_second),
          .fp64_flops_per_second = measured_or("fp64", theory.fp64_flops_per_second),
          .link_bytes_per_second = measured_or("upload", theory.link_bytes_per_second),
          .tensor_flops_per_second = std::move(tensor)};
}

std::string format_limit(double value, LimitUnit unit) {
  if (unit == LimitUnit::ns) return format_duration(value);
  return unit == LimitUnit::bytes_per_second ? format_number(value / 1e9) + " GB/s"
                                             : format_number(value / 1e12) + " TFLOP/s";
}

}  // namespace gpuwork
