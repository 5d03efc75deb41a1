// Writes a run as folded stacks, which speedscope and flamegraph.pl read.
#pragma once

#include "reports/base/output_file.hpp"
#include "reports/model/run.hpp"

namespace gpuwork {

/// A line is the frames from the outermost on, the kernel or copy, and its nanoseconds on the GPU.
void write_folded(const Run& run, const ByteSink& sink);

}  // namespace gpuwork
