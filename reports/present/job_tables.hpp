// The tables of a job that was measured rank by rank.
#pragma once

#include "reports/present/table.hpp"
#include "reports/summary/job_summary.hpp"

namespace gpuwork {

/// The late and the odd ranks, and then the others by how long they held the job up, or else in order.
Table rank_table(const JobSummary& job);
/// A row for each rule that any rank has a finding of, by the sum of the ranks' savings.
Table rank_finding_table(const JobSummary& job);
Table job_kernel_table(const JobSummary& job);

}  // namespace gpuwork
