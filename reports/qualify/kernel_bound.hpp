// Judges one kernel: its rates, its busiest unit, and why it waits if no unit is busy.
#pragma once

#include "reports/qualify/roofline.hpp"

namespace gpuwork {

/// A kernel that uses less than this of every unit spends its time waiting. Nsight Compute draws the line here too.
inline constexpr double kBoundShare = 0.6;

/// Completes a kernel that has its times, shape, occupancy and counters. `declared` is the benchmark whose bytes and
/// operations are all this kernel's, or null.
void judge_kernel(KernelRoofline& kernel, const Benchmark* declared, const Device& device, const Roof& roof);

}  // namespace gpuwork
