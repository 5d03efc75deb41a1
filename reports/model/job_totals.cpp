#include "reports/model/job_totals.hpp"

#include <algorithm>

#include "reports/model/check.hpp"

namespace gpuwork {
namespace {

void add_up(std::int64_t& sum, std::int64_t more) { sum = std::min(sum, kLargestSum - more) + more; }

}  // namespace

void KernelSum::merge(const KernelSum& more) {
  add_up(count, more.count);
  add_up(total_ns, more.total_ns);
  scaled = scaled || more.scaled;
}

void JobTotals::merge(const JobTotals& more) {
  watched_ns = std::max(watched_ns, more.watched_ns);
  for (const auto sum : kJobSums) add_up(this->*sum, more.*sum);
  for (const auto& [cause, count] : more.loss) add_up(loss[cause], count);
  for (const auto& [name, sum] : more.kernels) kernels[name].merge(sum);
  if (kernels.size() <= kMostKernels) return;
  const auto sorted = largest_first(kernels);
  kernels.clear();
  for (const auto& [name, sum] : sorted) kernels[kernels.size() < kMostKernels / 2 ? name : ""].merge(sum);
}

std::optional<JobTotals> merged_totals(const std::vector<JobTotals>& parts) {
  if (parts.empty()) return std::nullopt;
  JobTotals all{.rank = parts.front().rank};
  for (const JobTotals& part : parts) {
    all.merge(part);
    if (part.rank != all.rank) all.rank.reset();
  }
  return all;
}

std::vector<std::pair<std::string, KernelSum>> largest_first(const KernelSums& kernels) {
  std::vector<std::pair<std::string, KernelSum>> sorted(kernels.begin(), kernels.end());
  std::ranges::stable_sort(sorted, std::greater<>(), [](const auto& kernel) { return kernel.second.total_ns; });
  return sorted;
}

}  // namespace gpuwork
