// What a run says about its GPUs, and about its kernels on them. It is part of the Summary.
#pragma once

#include <vector>

#include "reports/qualify/roofline.hpp"
#include "reports/qualify/shortfalls.hpp"

namespace gpuwork {

struct Qualification {
  std::vector<Limit> limits;
  Roofline roofline;
  std::vector<Conditions> conditions;
  std::vector<Soak> soaks;
  std::vector<Shortfall> shortfalls;
};

/// `rows` are the summaries of `run.benchmarks`, in their order.
Qualification qualify(const Run& run, const std::vector<BenchmarkSummary>& rows, const CodeBoundary& code = {});

}  // namespace gpuwork
