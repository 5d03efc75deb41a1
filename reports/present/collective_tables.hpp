// A job's collectives in a table and in words.
#pragma once

#include "reports/present/document.hpp"
#include "reports/summary/summary.hpp"

namespace gpuwork {

Table collective_table(const Run& run, const Summary& summary);

/// The ranks that never reached a collective.
Prose missed_collective_prose(const JobCollectives& collectives);
/// The bandwidth of the collectives that take the most time, if they take much of the GPUs' time.
Prose collective_prose(const Summary& summary);

}  // namespace gpuwork
