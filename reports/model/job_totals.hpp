// What `watch` has added up since a job began, also of the time that its timeline no longer holds.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/model/types.hpp"

namespace gpuwork {

struct KernelSum {
  std::int64_t count = 0;
  Ns total_ns = 0;
  bool scaled = false;  ///< As in KernelSummary.

  void merge(const KernelSum& more);
  bool operator==(const KernelSum&) const = default;
};

using KernelSums = std::map<std::string, KernelSum>;

/// Of one rank. The times of several GPUs and processes are added.
struct JobTotals {
  /// Only so many kernels keep their names.
  static constexpr std::size_t kMostKernels = 500;

  std::optional<std::int64_t> rank;
  Ns watched_ns = 0;  ///< From the start of the job to the latest update.
  std::int64_t kernel_count = 0, graph_count = 0, copy_count = 0, copy_bytes = 0;
  Ns compute_ns = 0, overlap_ns = 0, transfer_ns = 0, idle_ns = 0, transfer_cost_ns = 0;
  std::int64_t step_count = 0, slow_step_count = 0, stuck_count = 0;
  Ns step_ns = 0;      ///< The sum of the steps that `step_count` counts.
  KernelSums kernels;  ///< The empty name stands for all others.
  std::map<std::string, std::int64_t> loss;

  /// Keeps its own rank.
  void merge(const JobTotals& more);
  bool operator==(const JobTotals&) const = default;
};

inline constexpr std::array kJobSums{
    &JobTotals::kernel_count,     &JobTotals::graph_count, &JobTotals::copy_count,      &JobTotals::copy_bytes,
    &JobTotals::compute_ns,       &JobTotals::overlap_ns,  &JobTotals::transfer_ns,     &JobTotals::idle_ns,
    &JobTotals::transfer_cost_ns, &JobTotals::step_count,  &JobTotals::slow_step_count, &JobTotals::stuck_count,
    &JobTotals::step_ns};

/// None for an empty list. It has a rank only if all have the same.
std::optional<JobTotals> merged_totals(const std::vector<JobTotals>& parts);

/// By falling time.
std::vector<std::pair<std::string, KernelSum>> largest_first(const KernelSums& kernels);

}  // namespace gpuwork
