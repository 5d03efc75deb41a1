#include "reports/measure/live_meter.hpp"

#include <algorithm>
#include <utility>

namespace gpuwork {

struct LiveMeter::Sums {
  live::ByCounter<double> amounts{};
  live::ByCounter<bool> lacking{};
  double all_ns = 0, sampled_ns = 0;
  double chip_ns = 0,
         mixed_ns = 0;  ///< Sampled time on the chip, and that weighted by other work's part of the sample.
  /// These two are weighted by the sampled time.
  double sample_ns = 0, memory_bytes_per_ns = 0;
  bool lacks_memory_rate = false;
};

LiveMeter::LiveMeter(const Meter& meter)
    : meter_(meter), join_(meter.run()), own_ns_(meter.run().timeline.live_samples.size()) {}

LiveMeter::Sums LiveMeter::add_up(std::span<const Index> operations) {
  const Run& run = meter_.run();
  const Timeline& timeline = run.timeline;
  Sums sums;
  std::vector<double> ns_by_device(run.devices.size());
  for (const Index operation : operations) {
    sums.all_ns += static_cast<double>(timeline.operations.duration_ns[operation]);
    for (const LivePiece& piece : join_.pieces_of(operation)) {
      const auto ns = static_cast<double>(piece.ns);
      for (const live::Counter counter : live::kCounters) sums.amounts[counter] += piece.amounts[counter];
      ns_by_device[timeline.stream_of(operation).device] += ns;
      sums.sample_ns += ns * static_cast<double>(timeline.live_samples.duration_ns[piece.sample]);
      if (runs_on_chip(timeline.work_of(operation))) own_ns_[piece.sample] += ns;
    }
  }
  for (const Index operation : operations) {
    for (const LivePiece& piece : join_.pieces_of(operation)) {
      const double own = std::exchange(own_ns_[piece.sample], 0);
      sums.chip_ns += own;
      if (own > 0) sums.mixed_ns += own * (1 - own / join_.work_ns(piece.sample));
    }
  }
  for (Index device = 0; device < std::ssize(ns_by_device); ++device) {
    if (ns_by_device[device] == 0) continue;
    sums.sampled_ns += ns_by_device[device];
    for (const live::Counter counter : live::kCounters) sums.lacking[counter] |= !join_.counts(device, counter);
    const std::int64_t rate = run.devices[device].find(attribute::kMemoryBytesPerSecond).value_or(0);
    sums.lacks_memory_rate |= rate <= 0;
    sums.memory_bytes_per_ns += ns_by_device[device] * static_cast<double>(rate) / 1e9;
  }
  return sums;
}

std::optional<LiveUse> LiveMeter::measure(std::span<const Index> operations, std::int64_t count,
                                          std::optional<double> time_ns) {
  // Work of one sample's length between other work is mixed by a third.
  constexpr double kMostMixed = 0.35, kLeastSampled = 0.9, kMostShare = 1.05;
  const Sums sums = add_up(operations);
  if (sums.sampled_ns == 0) return std::nullopt;
  const double ns = std::max(time_ns ? *time_ns : static_cast<double>(meter_.measure(operations).busy_ns), 1.0);
  const auto each = static_cast<double>(std::max<std::int64_t>(count, 1));
  LiveUse use{.sampled_share = sums.sampled_ns / sums.all_ns};
  use.estimate = ns / each < sums.sample_ns / sums.sampled_ns / 2 || sums.mixed_ns > kMostMixed * sums.chip_ns ||
                 use.sampled_share < kLeastSampled;

  const auto amount_over = [&](live::Counter counter, double divisor) {
    return sums.lacking[counter] ? std::nullopt : std::optional(sums.amounts[counter] / use.sampled_share / divisor);
  };
  const auto possible = [&](std::optional<double> share) -> std::optional<double> {
    if (!share) return std::nullopt;
    if (*share <= kMostShare) return std::min(*share, 1.0);
    use.estimate = true;
    return std::nullopt;
  };
  use.dram_read_bytes = amount_over(live::dram_read, each);
  use.dram_write_bytes = amount_over(live::dram_write, each);
  use.pcie_in_bytes = amount_over(live::pcie_in, each);
  use.pcie_out_bytes = amount_over(live::pcie_out, each);
  use.sm_active = possible(amount_over(live::sm_active, ns));
  use.tensor_active = possible(amount_over(live::tensor_active, ns));
  if (use.dram_read_bytes && use.dram_write_bytes) {
    const double bytes_per_ns = (*use.dram_read_bytes + *use.dram_write_bytes) * each / ns;
    use.dram_bytes_per_second = bytes_per_ns * 1e9;
    if (!sums.lacks_memory_rate) use.memory_share = possible(bytes_per_ns * sums.sampled_ns / sums.memory_bytes_per_ns);
  }
  return use;
}

}  // namespace gpuwork
