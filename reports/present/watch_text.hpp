// What `watch` finds, in words: work that is stuck, a slow step, and the totals of the whole job.
#pragma once

#include "reports/present/document.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

/// One line. While the work has not ended, it also says what waits behind it and where the threads are.
std::string stuck_text(const Run& run, const StuckSummary& stuck);
void add_stuck_work(Document& document, const Run& run, const std::vector<StuckSummary>& stuck);

/// One line.
std::string slow_step_text(const Run& run, const SlowStepSummary& slow);

void add_whole_job(Document& document, const Run& run, const std::optional<JobTotals>& totals);

}  // namespace gpuwork
