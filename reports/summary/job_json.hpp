// What `show --by-rank --format json` prints.
#pragma once

#include "reports/formats/json/json_fwd.hpp"
#include "reports/summary/job_summary.hpp"

namespace gpuwork {

/// A key that `summary_json` has too means the same there.
Json job_json(const JobSummary& job);

}  // namespace gpuwork
