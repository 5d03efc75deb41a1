// What the `limit_*` workloads measured, beside the theoretical values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/measure/benchmark_summary.hpp"
#include "reports/model/run.hpp"
#include "reports/qualify/theoretical.hpp"

namespace gpuwork {

enum class LimitUnit : std::uint8_t { bytes_per_second, flops_per_second, ns };
template <>
inline constexpr auto kNames<LimitUnit> = std::to_array<std::string_view>({"bytes_per_second", "flops_per_second",
                                                                           "ns"});

/// What else has a say in a figure, and so how far healthy GPUs of one model differ in it.
/// `power` is for the tensor cores, which draw so much that the GPU lowers its clock.
enum class LimitScope : std::uint8_t { gpu, power, link, host };

struct Limit {
  std::string key;    ///< "memory_bandwidth"
  std::string title;  ///< "memory bandwidth"
  LimitUnit unit = LimitUnit::bytes_per_second;
  LimitScope scope = LimitScope::gpu;
  Index device = kNone;    ///< Into Run::devices.
  Index peer = kNone;      ///< The destination of a peer copy.
  std::int64_t bytes = 0;  ///< The row's parameter of that name or `side`, or 0. Only equal sizes are comparable.
  double measured = 0;
  std::optional<double> theoretical;
  bool falls_short = false;
  double spread = 0;   ///< Of a tensor limit: that of its row's time,
  double library = 0;  ///< and the version of cuBLASLt.

  [[nodiscard]] std::optional<double> share() const {
    return theoretical ? std::optional(measured / *theoretical) : std::nullopt;
  }
};

/// By device. `rows` are the summaries of `run.benchmarks`, in their order.
std::vector<Limit> find_limits(const Run& run, const std::vector<BenchmarkSummary>& rows);

/// A GPU's ceilings as measured, and in theory where the run did not measure them. The tensor cores' are only those
/// that were measured, since they fall far short of the theory.
Ceilings best_known_ceilings(const Run& run, const std::vector<Limit>& limits, Index device);

/// "3,052 GB/s", "65.1 TFLOP/s" or "4.2 us"
std::string format_limit(double value, LimitUnit unit);

}  // namespace gpuwork
