#include "reports/qualify/counter_match.hpp"

#include <algorithm>

namespace gpuwork {
namespace {

/// 0 if they cannot be the same launch. The trace's resources come from CUPTI and the counted ones from the driver,
/// which need not agree in every one.
int likeness(const std::optional<LaunchShape>& timed, const std::optional<LaunchShape>& counted) {
  if (!timed || !counted) return 1;
  if (timed->grid != counted->grid || timed->block != counted->block) return 0;
  const auto differ = [](const auto& a, const auto& b) { return a && b && *a != *b; };
  const bool registers = differ(timed->registers, counted->registers);
  const bool shared = differ(timed->shared_bytes, counted->shared_bytes);
  if (registers && shared) return 0;
  return 4 - (registers ? 1 : 0) - (shared ? 1 : 0) - (timed->cluster != counted->cluster ? 1 : 0);
}

}  // namespace

std::vector<std::vector<const KernelCounters*>> match_counters(const std::vector<std::optional<LaunchShape>>& shapes,
                                                               const std::vector<const KernelCounters*>& counted) {
  std::vector<std::vector<const KernelCounters*>> matched(shapes.size());
  std::vector<int> best(shapes.size()), scores(shapes.size());
  if (shapes.empty()) return matched;
  for (const KernelCounters* counters : counted) {
    std::ranges::transform(shapes, scores.begin(), [&](const auto& shape) { return likeness(shape, counters->shape); });
    const auto top = std::ranges::max_element(scores);
    const auto at = top - scores.begin();
    if (*top == 0 || *top < best[at] || std::ranges::count(scores, *top) > 1) continue;
    if (*top > best[at]) matched[at].clear();
    best[at] = *top;
    matched[at].push_back(counters);
  }
  for (auto& sets : matched) {
    const auto of_another_shape = [&](const KernelCounters* set) { return set->shape != sets.front()->shape; };
    if (std::ranges::any_of(sets, of_another_shape)) sets.clear();
  }
  return matched;
}

}  // namespace gpuwork
