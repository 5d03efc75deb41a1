// A watched job's figures in Prometheus's text format.
#pragma once

#include <vector>

#include "reports/model/job_totals.hpp"

namespace gpuwork {

struct RankMetrics {
  JobTotals totals;
  std::vector<double> recent_step_ns;
  bool is_stuck = false;
};

/// Each must be of another rank.
std::string prometheus_text(const std::vector<RankMetrics>& ranks);

}  // namespace gpuwork
