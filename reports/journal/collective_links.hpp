// Finds the kernels of the collectives that a process has called.
#pragma once

#include <vector>

#include "reports/model/timeline.hpp"

namespace gpuwork::journal {

struct CalledCollective {
  Index thread = kNone;
  Collectives::Row row;  ///< With the time of the call.
};

/// A collective's kernel is that of its thread's next launch, if that communicates: NCCL launches in the call, or when
/// the group of calls ends. Collectives that share a kernel lose their bytes, since its time is not that of any one.
/// The process's calls and operations are the timeline's last, in any order.
void add_collectives(Timeline& timeline, std::vector<CalledCollective> called, std::size_t first_call,
                     std::size_t first_operation);

}  // namespace gpuwork::journal
