// What the gate judges: benchmarks, their phases, and the parts of a recorded program.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/analysis_options.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {

enum class MeasurementKind : std::uint8_t { benchmark, phase, total, range, kernel };

template <>
inline constexpr auto kNames<MeasurementKind> = std::to_array<std::string_view>({"benchmark", "phase", "total", "range",
                                                                                 "kernel"});

/// Between a benchmark's name and that of its phase.
inline constexpr std::string_view kPhaseInfix = "/phase:";

/// The operations that are the same Work. Thousands of ranges may share one, and with it a long name.
struct WorkAmount {
  std::shared_ptr<const Work> work;
  std::int64_t count = 0, bytes = 0;
  double ns = 0;
};

/// What one repetition measured: of the whole, or of its median iteration or step.
struct RepetitionFigures {
  Index repetition = 0;
  Metrics metrics;  ///< Without their single values, since a history holds the figures of thousands of reports.
  std::vector<WorkAmount> work;
  std::shared_ptr<const Controls> controls;
  std::map<std::string, double> counters;
};

/// Name and kind together are unique in a run.
struct Measurement {
  MeasurementKind kind = MeasurementKind::benchmark;
  std::string name;
  std::vector<RepetitionFigures> repetitions;  ///< Those in which it occurs. A phase has its whole benchmark's `work`.
  std::string error;                           ///< Why the benchmark or the program failed.
  bool wrong_result = false;
  bool on_gpu = true;     ///< Rows of other benchmark tools may not be.
  std::string gpu_uuids;  ///< These tell one machine from another; empty if not known.
  std::string gpu_model;  ///< The distinct models of its GPUs; empty if not known.

  // Of a benchmark or its phase, as in Benchmark and Phase.
  std::string workload, phase, cache, tracing;
  std::vector<Param> params;
  std::optional<double> bytes;
  bool in_iteration = true;
  std::optional<std::string> skip_reason;  ///< With one, it has no repetitions.

  // Of a part of a recorded program.
  double whole_kernel_ns = 0, whole_span_ns = 0;  ///< Those of the program, if this is a range or a kernel.
  bool restates = false;                          ///< Its work is another total's, which has the exact changes.
  bool gated = true;                              ///< Otherwise it is shown, and fails nothing.
  double rounding_ns = 0;  ///< The unit to which the source rounded each time, if it is coarser than the timer.

  [[nodiscard]] bool recorded() const { return kind != MeasurementKind::benchmark && kind != MeasurementKind::phase; }
  [[nodiscard]] bool failed() const { return !error.empty() || wrong_result; }
};

/// Sets `gpu_model`, `gpu_uuids` and `on_gpu`.
void place_on_gpus(Measurement& measurement, const Run& run, const std::vector<Index>& devices);

/// The run's benchmarks, each followed by its phases; or, if it has none, its `recorded_measurements`.
std::vector<Measurement> measurements_of(const Run& run, const RunFilter& filter);

/// The metrics that have a verdict, in the order shown.
const std::vector<std::string>& gated_metrics();

/// Whether the time of `work` is a part of `metric`.
bool counts_toward(const Work& work, std::string_view metric);

/// A time from a start to an end, as opposed to a sum of operations' times.
bool is_host_time(std::string_view metric);

/// The median of the repetitions' medians.
std::optional<double> typical_ns(const Measurement& measurement, std::string_view metric);

/// Upload plus download time.
double dma_ns_of(const Measurement& measurement);

/// Transfer cost over transfer cost plus kernel time; none without GPU work of either kind. The DMA time stands in for
/// a cost that the run does not give.
std::optional<double> transfer_share_of(const Measurement& measurement);

/// "gave a wrong result" or "failed: out of memory"
std::string failure_text(const Measurement& measurement);

/// "lost records (dropped 12)"
std::string loss_text(const Run& run);

}  // namespace gpuwork
