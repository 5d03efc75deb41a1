// Expands the registered benchmarks into the rows that a run measures.
#pragma once

#include "profiler/gbench/plan/definition.hpp"
#include "profiler/sampling/options.hpp"
#include "profiler/sampling/rules.hpp"
#include "reports/model/benchmark.hpp"
#include "reports/model/machine.hpp"

namespace gpuwork {

struct PlannedRow {
  const Definition* definition = nullptr;
  std::string name;
  std::vector<Param> params;  ///< Choices, then the integers in the order of `state.range`.
  std::vector<int> devices;   ///< CUDA's indexes.

  /// Throws InputError if the row has no parameter of that name and type.
  [[nodiscard]] std::int64_t integer(std::string_view param) const;
  [[nodiscard]] std::string word(std::string_view param) const;
};

/// Throws InputError for a filter that selects nothing, a setting that no selected row has, or a value out of bounds.
std::vector<PlannedRow> plan_rows(const std::deque<Definition>& registered, const BenchOptions& options,
                                  const std::vector<int>& devices);

/// A flag goes before the benchmark's own setting.
SamplingLimits sampling_limits(const Definition& definition, const BenchOptions& options);

/// Throws InputError if the row declares that it needs more memory than there is. `gpus` are by CUDA's index.
void check_fits(const PlannedRow& row, const std::vector<Device>& gpus, std::int64_t host_bytes);

}  // namespace gpuwork
