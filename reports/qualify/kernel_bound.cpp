#include "reports/qualify/kernel_bound.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/model/counter_names.hpp"
#include "reports/qualify/counted_work.hpp"
#include "reports/qualify/row_facts.hpp"
#include "reports/qualify/tensor_format.hpp"

namespace gpuwork {
namespace {

/// A pipe's instructions are issued by the multiprocessor, and the memory's traffic passes through L2. Up to this much,
/// the load of the second is put down to the first.
constexpr double kPassingMargin = 0.05;
/// A rate can pass a limit that was measured at a lower clock. Beyond this the limit or the count is wrong.
constexpr double kMostShare = 1.1;

std::optional<double> ratio_of(std::optional<double> part, std::optional<double> whole) {
  return part && whole.value_or(0) > 0 ? std::optional(*part / *whole) : std::nullopt;
}

std::optional<double> busy_share(const KernelRoofline& kernel, const char* percent) {
  return counter_in(kernel.counters, percent, 0.01);
}

struct UnitLoad {
  GpuUnit unit = GpuUnit::memory;
  std::optional<double> of_limit, of_theoretical;

  /// Only some limits are measured, so units are compared by their theoretical ones.
  [[nodiscard]] std::optional<double> share() const { return of_theoretical ? of_theoretical : of_limit; }
};

std::pair<KernelBound, const char*> bound_by(GpuUnit unit) {
  using enum KernelBound;
  switch (unit) {
    case GpuUnit::memory:
      return {memory, "memory bandwidth"};
    case GpuUnit::l2:
      return {memory, "L2 bandwidth"};
    case GpuUnit::l1:
      return {memory, "L1 throughput"};
    case GpuUnit::shared:
      return {memory, "shared memory throughput"};
    case GpuUnit::atomic:
      return {memory, "atomics in L2"};
    case GpuUnit::fp32:
      return {compute, "FP32 rate"};
    case GpuUnit::fp64:
      return {compute, "FP64 rate"};
    case GpuUnit::tensor:
      return {compute, "tensor cores"};
  }
  return {unknown, ""};
}

/// Whether the warps that fit are there, and mostly wait for results, which more warps would hide. Waits at barriers
/// and in full queues would only grow.
bool needs_more_warps(const KernelRoofline& kernel, const Occupancy& occupancy) {
  double waiting = 0;
  for (const char* name : counter::kLatencyPercents) waiting += busy_share(kernel, name).value_or(0);
  const double resident = occupancy.theoretical * std::min(occupancy.waves, 1.0);
  return waiting > 0.5 && kernel.achieved_occupancy >= kBoundShare * resident;
}

/// Why a kernel that is near no limit waits. Empty if nothing known says so.
std::string latency_reason(const KernelRoofline& kernel, const Device& device, bool nothing_is_busy) {
  const std::int64_t sm_count = device.find(attribute::kSmCount).value_or(0);
  const std::int64_t blocks = kernel.shape ? kernel.shape->blocks() : 0;
  // Where a busy unit may have gone unseen, a grid that leaves a few multiprocessors idle proves nothing.
  if (blocks > 0 && blocks < (nothing_is_busy ? sm_count * 9 / 10 : sm_count / 2)) {
    return fmt::format("too small a grid: {} for {} SMs", counted(blocks, "block"), sm_count);
  }
  if (kernel.time_ns < kShortKernelNs) return "too short to fill the GPU";
  if (!nothing_is_busy) return {};
  if (const auto& occupancy = kernel.occupancy; occupancy && needs_more_warps(kernel, *occupancy)) {
    if (occupancy->waves < 0.5)
      return fmt::format("too small a grid: it fills {} of the GPU", format_percent(occupancy->waves));
    // With fewer blocks than fit, room for more would stay empty.
    if (occupancy->theoretical < 0.5 && occupancy->waves > 1) return "occupancy is limited by " + occupancy->limited_by;
  }
  return "no unit is busy";
}

class KernelJudge {
 public:
  KernelJudge(KernelRoofline& kernel, const Benchmark* declared, const Roof& roof)
      : kernel_(kernel), declared_(declared), roof_(roof), work_(counted_work(kernel.counters)) {}

  void set_rates() {
    kernel_.achieved_occupancy = busy_share(kernel_, counter::kOccupancyPercent);
    kernel_.bytes_per_second = counter_in(kernel_.counters, counter::kBytesPerSecond);
    const double fp64_cost =
        ratio_of(roof_.ceilings.fp32_flops_per_second, roof_.ceilings.fp64_flops_per_second).value_or(1);
    const bool fp64 = work_.fp64_flops.value_or(0) * fp64_cost > work_.fp32_flops.value_or(0);
    const double tensor = work_.tensor_flops.value_or(0);
    const double flops = tensor + (fp64 ? work_.fp64_flops : work_.fp32_flops).value_or(0);
    // Where the tensor cores' work is not known, the other arithmetic must account for the multiprocessors' load.
    const bool whole = work_.tensor_flops || (!busy_share(kernel_, counter::kTensorPercent) &&
                                              arithmetic(fp64).share().value_or(0) >=
                                                  kBoundShare * busy_share(kernel_, counter::kSmPercent).value_or(0));
    if (whole && flops > 0) kernel_.flops_per_second = per_counted_second(flops);
    kernel_.fp64 = (fp64 && tensor == 0) || declares("limit_fp64");
    kernel_.tensor_format =
        declares("limit_tensor") ? declared_tensor_format(*declared_) : counted_tensor_format(kernel_.counters);
    if (declared_ != nullptr) {
      // An integrated GPU counts a kernel's operations, but not its bytes.
      bytes_are_declared_ = !kernel_.bytes_per_second;
      if (bytes_are_declared_) kernel_.bytes_per_second = per_timed_second(declared_->bytes);
      if (!kernel_.flops_per_second) kernel_.flops_per_second = per_timed_second(declared_->flops);
    }
    kernel_.flops_per_byte = ratio_of(kernel_.flops_per_second, kernel_.bytes_per_second);
  }

  void set_bound(const Device& device) {
    const UnitLoad from_memory = memory();
    const bool from_cache = bytes_are_declared_ && (fits_in_cache(device) || from_memory.share() > 1.0);
    // Of equal loads the first wins, so a part comes before the unit whose figure includes it.
    UnitLoad busiest = std::ranges::max(
        {from_cache ? UnitLoad{} : from_memory, tensor_cores(), arithmetic(true), arithmetic(false),
         counted(GpuUnit::atomic, counter::kAtomicPercent), counted(GpuUnit::l2, counter::kL2Percent), l1_or_shared()},
        {}, &UnitLoad::share);
    if (busiest.unit == GpuUnit::l2 && !from_cache &&
        from_memory.share() >= busiest.share().value_or(0) - kPassingMargin)
      busiest = from_memory;
    const double most = busiest.share().value_or(0);
    const double sm = busy_share(kernel_, counter::kSmPercent).value_or(0);
    const bool is_busiest = busiest.share() && most + kPassingMargin >= sm;
    if (is_busiest && std::max(most, busiest.of_limit.value_or(0)) >= kBoundShare) {
      hold_against(busiest);
      std::tie(kernel_.bound, kernel_.reason) = bound_by(busiest.unit);
    } else if (sm >= kBoundShare) {
      kernel_.bound = KernelBound::compute;
      kernel_.reason = "instruction throughput";
    } else if (from_cache && from_memory.of_limit >= kBoundShare) {
      kernel_.bound = KernelBound::memory;
      kernel_.reason = "cache bandwidth";
    } else {
      const bool all_seen = sees_every_unit();
      if (all_seen && is_busiest && most > 0) hold_against(busiest);
      kernel_.reason = latency_reason(kernel_, device, all_seen);
      kernel_.bound = kernel_.reason.empty() ? KernelBound::unknown : KernelBound::latency;
      if (kernel_.reason.empty() && !kernel_.counters.empty()) kernel_.reason = "not every unit was counted";
    }
  }

 private:
  [[nodiscard]] bool declares(std::string_view workload) const {
    return declared_ != nullptr && declared_->workload == workload;
  }

  /// The counted launches may be longer or shorter than the rest, so their work is divided by their own time.
  [[nodiscard]] std::optional<double> per_counted_second(std::optional<double> amount) const {
    return ratio_of(amount, counter_in(kernel_.counters, counter::kTime, 1e-9));
  }

  [[nodiscard]] std::optional<double> per_timed_second(std::optional<double> amount) const {
    return ratio_of(amount, kernel_.total_ns / 1e9);
  }

  [[nodiscard]] bool fits_in_cache(const Device& device) const {
    return declared_->cache == "warm" &&
           declared_->bytes < static_cast<double>(device.find(attribute::kL2Bytes).value_or(0));
  }

  [[nodiscard]] bool sees_every_unit() const {
    const auto has = [&](const char* name) { return kernel_.counters.contains(name); };
    return memory().share() &&
           std::ranges::all_of(
               std::array{counter::kSmPercent, counter::kL2Percent, counter::kL1Percent, counter::kAtomicPercent}, has);
  }

  [[nodiscard]] UnitLoad counted(GpuUnit unit, const char* percent) const {
    const auto share = busy_share(kernel_, percent);
    return {unit, share, share};
  }

  [[nodiscard]] UnitLoad rated(GpuUnit unit, std::optional<double> rate, std::optional<double> Ceilings::*limit) const {
    return {unit, ratio_of(rate, roof_.ceilings.*limit), ratio_of(rate, roof_.theoretical.*limit)};
  }

  [[nodiscard]] UnitLoad memory() const {
    const UnitLoad load = rated(GpuUnit::memory, kernel_.bytes_per_second, &Ceilings::memory_bytes_per_second);
    return load.share() ? load : counted(GpuUnit::memory, counter::kMemoryPercent);
  }

  [[nodiscard]] UnitLoad l1_or_shared() const {
    UnitLoad load = counted(GpuUnit::l1, counter::kL1Percent);
    if (load.of_limit && busy_share(kernel_, counter::kSharedPercent) > *load.of_limit / 2) load.unit = GpuUnit::shared;
    return load;
  }

  /// A benchmark does not declare which unit does its operations, so only those of the built-in limits count.
  [[nodiscard]] UnitLoad arithmetic(bool fp64) const {
    auto rate = per_counted_second(fp64 ? work_.fp64_flops : work_.fp32_flops);
    if (!rate && declares(fp64 ? "limit_fp64" : "limit_fp32")) rate = per_timed_second(declared_->flops);
    const UnitLoad load = fp64 ? rated(GpuUnit::fp64, rate, &Ceilings::fp64_flops_per_second)
                               : rated(GpuUnit::fp32, rate, &Ceilings::fp32_flops_per_second);
    // An addition takes the pipe as long as a multiply-add, so its busy cycles say more than the rate does.
    const auto pipe = busy_share(kernel_, fp64 ? counter::kFp64Percent : counter::kFmaPercent);
    if (!pipe || (!fp64 && !mostly_fp32(*pipe))) return load;
    return {load.unit, std::max(load.of_limit, pipe), pipe};
  }

  /// Their busy cycles, unless the run has measured the limit of the format. A sparse product can pass that limit.
  [[nodiscard]] UnitLoad tensor_cores() const {
    const UnitLoad pipe = counted(GpuUnit::tensor, counter::kTensorPercent);
    const auto rate =
        declares("limit_tensor") ? per_timed_second(declared_->flops) : per_counted_second(work_.tensor_flops);
    const auto share_of = [&](const Ceilings& ceilings) {
      return ratio_of(rate, value_at(ceilings.tensor_flops_per_second, kernel_.tensor_format));
    };
    const auto of_limit = share_of(roof_.ceilings);
    if (!of_limit || of_limit > kMostShare) return pipe;
    return {pipe.unit, std::max(of_limit, pipe.of_limit),
            pipe.of_theoretical ? pipe.of_theoretical : share_of(roof_.theoretical)};
  }

  [[nodiscard]] bool mostly_fp32(double pipe_share) const {
    const auto of_fused = ratio_of(per_counted_second(work_.fp32_instructions), roof_.ceilings.fp32_flops_per_second);
    return 2 * of_fused.value_or(0) > pipe_share / 2;
  }

  void hold_against(const UnitLoad& load) {
    const auto plausible = [](std::optional<double> share) { return share <= kMostShare ? share : std::nullopt; };
    kernel_.unit = load.unit;
    kernel_.fp64 = load.unit == GpuUnit::fp64 || (kernel_.fp64 && load.unit != GpuUnit::fp32);
    kernel_.share_of_limit = plausible(load.of_limit);
    kernel_.share_of_theoretical = plausible(load.of_theoretical);
  }

  KernelRoofline& kernel_;
  const Benchmark* declared_;
  const Roof& roof_;
  CountedWork work_;
  bool bytes_are_declared_ = false;
};

}  // namespace

void judge_kernel(KernelRoofline& kernel, const Benchmark* declared, const Device& device, const Roof& roof) {
  KernelJudge judge(kernel, declared, roof);
  judge.set_rates();
  judge.set_bound(device);
}

}  // namespace gpuwork
