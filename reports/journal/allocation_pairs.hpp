// Pairs a process's releases with its allocations, so that their sum is the memory in use at any time.
#pragma once

#include <functional>
#include <vector>

#include "reports/journal/records.hpp"

namespace gpuwork::journal {

/// Calls `visit` in order of time with each event and the allocation that it concerns. A release at address 0 stands
/// for all that its context holds, and one of something unknown is passed over.
void pair_allocations(std::vector<Allocation> events,
                      const std::function<void(const Allocation& made, const Allocation& event)>& visit);

}  // namespace gpuwork::journal
