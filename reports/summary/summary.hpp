// What a run amounts to. Files hold it under "summary"; the keys are listed in summary_json.cpp.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/explain/collectives.hpp"
#include "reports/explain/explanation.hpp"
#include "reports/measure/benchmark_summary.hpp"
#include "reports/measure/host_summary.hpp"
#include "reports/measure/work_summary.hpp"
#include "reports/model/run.hpp"
#include "reports/qualify/qualification.hpp"
#include "reports/summary/slow_step_summary.hpp"
#include "reports/summary/stuck_summary.hpp"

namespace gpuwork {

struct Summary {
  AnalysisOptions options;  ///< With the defaults that the run stores.
  bool complete = true;
  std::map<std::string, std::int64_t> loss;
  std::vector<std::string> warnings;  ///< About the run as a whole. Each benchmark row has its own.
  std::int64_t repetitions = 0;
  std::optional<Ns> wall_ns;  ///< The median repetition's.
  std::optional<ClockAgreement> clocks;
  std::map<std::string, std::vector<std::string>> versions;  ///< Processes may differ in what they load.

  std::vector<StuckSummary> stuck;
  std::optional<SlowStepSummary> slow_step;
  std::optional<JobTotals> whole_job;  ///< Of all ranks.
  std::vector<DeviceSummary> devices;
  std::vector<KernelSummary> kernels;
  std::vector<RangeSummary> ranges;
  std::vector<BenchmarkSummary> benchmarks;
  Qualification qualification;
  std::vector<SourceLine> source_lines;
  RunExplanation explanation;
  JobCollectives collectives;
  std::vector<Conditions> steady_conditions;  ///< The GPUs' clocks in `explanation.steady`.
  std::optional<LiveUse> live;                ///< Of all the work of a repetition.

  std::vector<MemoryPeak> memory;
  std::vector<NamedTime> calls;
  std::vector<FailedCalls> failed_calls;
  std::vector<NamedTime> overheads;
  std::vector<ThreadSummary> threads;
};

/// The run must be normalized.
Summary summarize(const Run& run, const AnalysisOptions& options = {});

}  // namespace gpuwork
