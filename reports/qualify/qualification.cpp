#include "reports/qualify/qualification.hpp"

namespace gpuwork {

Qualification qualify(const Run& run, const std::vector<BenchmarkSummary>& rows, const CodeBoundary& code) {
  Qualification result{.limits = find_limits(run, rows), .conditions = find_conditions(run), .soaks = find_soaks(run)};
  result.roofline = find_roofline(run, rows, result.limits, code);
  result.shortfalls = find_shortfalls(run, result.limits, result.conditions, result.soaks);
  return result;
}

}  // namespace gpuwork
