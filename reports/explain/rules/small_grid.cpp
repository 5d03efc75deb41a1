// Long kernels that leave most of the GPU's multiprocessors without a block, replayed as if they used all.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/base/kernel_name.hpp"
#include "reports/base/number_text.hpp"
#include "reports/explain/rules/rules.hpp"
#include "reports/explain/work_kind.hpp"

namespace gpuwork {
namespace {

constexpr Ns kWorthWideningNs = 20'000;
constexpr Ns kShortestKernelNs = 5'000;

/// Kernels that share the GPU with another may be small on purpose.
std::vector<bool> shares_the_gpu(const Scene& scene) {
  std::vector<bool> shares(scene.size());
  std::vector<Index> running(scene.run.devices.size(), kNone);
  for (Index node = 0; node < scene.size(); ++node) {
    if (!is_compute(scene.work(node))) continue;
    Index& other = running[scene.device(node)];
    if (other != kNone && scene.time(other).end > scene.time(node).start && scene.stream(other) != scene.stream(node)) {
      shares[node] = shares[other] = true;
    }
    if (other == kNone || scene.time(node).end > scene.time(other).end) other = node;
  }
  return shares;
}

std::int64_t multiprocessors_for(const Scene& scene, Index node) {
  return scene.run.devices[scene.device(node)].find(attribute::kSmCount).value_or(0);
}

double blocks_of(const LaunchShape& shape) {
  return static_cast<double>(shape.grid[0]) * static_cast<double>(shape.grid[1]) * static_cast<double>(shape.grid[2]);
}

}  // namespace

void widen_small_grids(const Scene& scene, Change& change) {
  std::vector<bool> shares;
  std::map<Index, Ns> time_of_work;
  const Operations& operations = scene.run.timeline.operations;
  Index worst = kNone;
  double worst_blocks = 0;
  for (Index node = 0; node < scene.size(); ++node) {
    const Ns duration = scene.time(node).length();
    const Work& work = scene.work(node);
    if (duration < kWorthWideningNs || !work.shape || is_collective(work)) continue;
    const double blocks = blocks_of(*work.shape);
    const auto multiprocessors = static_cast<double>(multiprocessors_for(scene, node));
    if (blocks < 1 || 2 * blocks > multiprocessors) continue;
    if (shares.empty()) shares = shares_the_gpu(scene);
    if (shares[node]) continue;
    change.subjects.push_back(node);
    change.operation(node).duration =
        std::max(static_cast<Ns>(static_cast<double>(duration) * blocks / multiprocessors), kShortestKernelNs);
    const Ns total = time_of_work[operations.work[scene.row(node)]] += duration;
    if (worst == kNone || total > time_of_work[operations.work[scene.row(worst)]]) {
      worst = node;
      worst_blocks = blocks;
    }
  }
  if (worst == kNone) return;
  const Amount amount(scene, change.subjects);
  change.evidence =
      fmt::format("For {}, {} left over half of the {} multiprocessors empty; above all {}, with {}.", amount.time(),
                  counted(amount.count, "launch"), multiprocessors_for(scene, worst),
                  short_kernel_name(scene.work(worst).name), counted(static_cast<long long>(worst_blocks), "block"));
  change.advice =
      "Divide the work among several blocks for each multiprocessor, or run such kernels side by side on several "
      "streams. The saving is for work that divides evenly, at the same speed on each multiprocessor.";
}

}  // namespace gpuwork
