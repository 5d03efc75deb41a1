// A job that was measured rank by rank, in words and tables.
#pragma once

#include "reports/present/result.hpp"
#include "reports/summary/job_summary.hpp"

namespace gpuwork {

/// Its table has a row for each rank. When brief, it is about a screen for any number of ranks.
Result result_of(const JobSummary& job, std::optional<std::size_t> most_rows = std::nullopt);

/// Adds the job's odd ranks to the opening of its merged summary. The job must outlive the result.
Result with_odd_ranks(Result merged, const JobSummary& job);

}  // namespace gpuwork
