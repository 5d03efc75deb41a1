// A watched job's figures in Prometheus's text format.
#pragma once

#include <vector>

#include "reports/model/job_totals.hpp"

namespace gpuwork {

struct RankMetrics {
  JobTotals totals;
  std::vector<double> recent_step_ns;
  bool is_stuck = false;
  std::optional<std::int64_t> traced_until_unix_ns;
};

/// Whether a label of the user's can be one of every metric: Prometheus allows its name, and no metric has it already.
bool is_metric_label(const std::string& name);

/// Each must be of another rank. Of `job_labels`, it takes those that it can.
std::string prometheus_text(const std::vector<RankMetrics>& ranks,
                            const std::map<std::string, std::string>& job_labels = {});

}  // namespace gpuwork
