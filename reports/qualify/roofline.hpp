// What bounds each kernel, and how far it is from that limit.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/measure/benchmark_summary.hpp"
#include "reports/model/run.hpp"
#include "reports/qualify/causes.hpp"
#include "reports/qualify/limits.hpp"
#include "reports/qualify/occupancy.hpp"

namespace gpuwork {

/// `unknown` where neither counters nor a benchmark's declared bytes and operations settle it.
enum class KernelBound : std::uint8_t { unknown, memory, compute, latency };
template <>
inline constexpr auto kNames<KernelBound> = std::to_array<std::string_view>({"unknown", "memory", "compute",
                                                                             "latency"});

/// A part of the GPU that can bound a kernel.
enum class GpuUnit : std::uint8_t { memory, l2, l1, shared, atomic, fp32, fp64, tensor };
template <>
inline constexpr auto kNames<GpuUnit> = std::to_array<std::string_view>({"memory", "l2", "l1", "shared", "atomic",
                                                                         "fp32", "fp64", "tensor"});

/// Filling and draining the GPU takes some microseconds, whatever the kernel does.
inline constexpr double kShortKernelNs = 5'000;

/// The roof to draw for one GPU.
struct Roof {
  Index device = kNone;  ///< Into Run::devices.
  Ceilings ceilings;     ///< Measured in this run where it has the limits, else theoretical.
  Ceilings theoretical;
};

/// A kernel in one launch shape.
struct KernelRoofline {
  std::string kernel;
  std::string benchmark;  ///< Empty for a recorded program.
  Index device = kNone;
  std::optional<LaunchShape> shape;
  std::int64_t variant = 0;  ///< As in KernelCounters.
  bool shares_name = false;  ///< The benchmark or recording has other shapes or variants of this kernel.
  double time_ns = 0;        ///< Of one launch, from the timing; from the counters if the shape has several variants.
  double total_ns = 0;       ///< Of all launches of the shape, or of those of one iteration.

  /// From counters, or else from what a benchmark with one kernel declares. The chart's point is
  /// (`flops_per_byte`, `flops_per_second`); a kernel without floating-point work has none.
  std::optional<double> bytes_per_second, flops_per_second, flops_per_byte;
  bool fp64 = false;          ///< Its floating-point work is held against the FP64 ceiling.
  std::string tensor_format;  ///< "bf16", where it uses the tensor cores in one known format.

  KernelBound bound = KernelBound::unknown;
  std::string reason;           ///< "too small a grid: 32 blocks for 132 SMs"
  std::optional<GpuUnit> unit;  ///< The busiest, where that is known.
  /// Of that unit's limit, which is the Roof's where it has one, and of the same in theory. None without a unit.
  std::optional<double> share_of_limit, share_of_theoretical;

  std::optional<Occupancy> occupancy;
  std::optional<double> achieved_occupancy;
  std::int64_t counted_launches = 0;
  std::map<std::string, double> counters;  ///< Means per launch; empty without `--counters`.
  bool instructions_counted = false;       ///< Otherwise no cause could be found.
  std::vector<KernelCause> causes;
};

struct Roofline {
  std::vector<Roof> roofs;  ///< One for each of Run::devices.
  /// A benchmark run's in the order of its rows; a recorded program's by falling total time.
  std::vector<KernelRoofline> kernels;
};

/// `rows` are the summaries of `run.benchmarks`, in their order.
Roofline find_roofline(const Run& run, const std::vector<BenchmarkSummary>& rows, const std::vector<Limit>& limits,
                       const CodeBoundary& code = {});

}  // namespace gpuwork
