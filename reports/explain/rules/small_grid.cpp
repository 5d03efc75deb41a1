// Long kernels that leave most of the GPU's multiprocessors without a block, replayed as if they used all.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include <set>
#include "reports/base/kernel_name.hpp"
#include "reports/base/lists.hpp"
#include "reports/base/number_text.hpp"
#include "reports/explain/rules.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

constexpr Ns kWorthWideningNs = 20'000;
constexpr Ns kShortestKernelNs = 5'000;

/// Kernels that share the GPU with another may be small on purpose.
std::vector<bool> shares_the_gpu(const ReplayedPart& part) {
  std::vector<bool> shares(part.size());
  std::vector<Index> running(part.run.devices.size(), kNone);
  for (Index node = 0; node < part.size(); ++node) {
    if (!is_compute(part.work(node))) continue;
    Index& other = running[part.device(node)];
    if (other != kNone && part.time(other).end > part.time(node).start && part.stream(other) != part.stream(node)) {
      shares[node] = shares[other] = true;
    }
    if (other == kNone || part.time(node).end > part.time(other).end) other = node;
  }
  return shares;
}

/// A green context has only some of them.
std::int64_t multiprocessors_for(const ReplayedPart& part, Index node) {
  if (const std::int64_t own = part.run.timeline.stream_of(part.row(node)).multiprocessors; own != kNone) return own;
  return part.run.devices[part.device(node)].find(attribute::kSmCount).value_or(0);
}

/// Of the streams of a process that has several contexts on one GPU, a trace that does not say which are green ones.
std::vector<bool> may_be_green(const Timeline& timeline) {
  std::map<std::pair<Index, Index>, std::set<std::int64_t>> contexts;
  for (const Stream& stream : timeline.streams) {
    if (stream.multiprocessors != kNone) return std::vector<bool>(timeline.streams.size());
    if (stream.id != kNone) contexts[{stream.process, stream.device}].insert(stream.context);
  }
  std::vector<bool> green;
  green.reserve(timeline.streams.size());
  for (const Stream& stream : timeline.streams) green.push_back(contexts[{stream.process, stream.device}].size() > 1);
  return green;
}

double blocks_of(const LaunchShape& shape) {
  return static_cast<double>(shape.grid[0]) * static_cast<double>(shape.grid[1]) * static_cast<double>(shape.grid[2]);
}

}  // namespace

void widen_small_grids(const ReplayedPart& part, Change& change) {
  std::vector<bool> shares;
  const std::vector<bool> communicates = transformed(part.run.timeline.works, is_communication),
                          green = may_be_green(part.run.timeline);
  std::map<Index, Ns> time_of_work;
  const Operations& operations = part.run.timeline.operations;
  Index worst = kNone;
  double worst_blocks = 0;
  for (Index node = 0; node < part.size(); ++node) {
    const Ns duration = part.time(node).length();
    const Work& work = part.work(node);
    if (duration < kWorthWideningNs || !work.shape || communicates[operations.work[part.row(node)]] ||
        green[part.stream(node)])
      continue;
    const double blocks = blocks_of(*work.shape);
    const auto multiprocessors = static_cast<double>(multiprocessors_for(part, node));
    if (blocks < 1 || 2 * blocks > multiprocessors) continue;
    if (shares.empty()) shares = shares_the_gpu(part);
    if (shares[node]) continue;
    change.affected.push_back(node);
    change.operation(node).duration =
        std::max(static_cast<Ns>(static_cast<double>(duration) * blocks / multiprocessors), kShortestKernelNs);
    change.blamed.emplace_back(part.stack(node), duration - change.operation(node).duration);
    const Ns total = time_of_work[operations.work[part.row(node)]] += duration;
    if (worst == kNone || total > time_of_work[operations.work[part.row(worst)]]) {
      worst = node;
      worst_blocks = blocks;
    }
  }
  if (worst == kNone) return;
  const Amount amount(part, change.affected);
  change.evidence =
      fmt::format("For {}, {} left over half of the {} multiprocessors empty; above all {}, with {}.", amount.time(),
                  counted(amount.count, "launch"), multiprocessors_for(part, worst),
                  short_kernel_name(part.work(worst).name), counted(static_cast<long long>(worst_blocks), "block"));
  change.advice =
      "Divide the work among more blocks, or run such kernels side by side on several streams. If the kernel is a "
      "library's, give it more work in one call.";
}

}  // namespace gpuwork
