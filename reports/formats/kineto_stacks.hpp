// Turns the Python frames of a Kineto trace, which are ranges, into stacks.
#pragma once

#include "reports/model/timeline.hpp"

namespace gpuwork {

/// Gives each call the stack around it, and samples the stacks between a thread's calls. The rows may be in any order.
void add_kineto_stacks(Timeline& timeline);

}  // namespace gpuwork
