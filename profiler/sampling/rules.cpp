#include "profiler/sampling/rules.hpp"

#include <algorithm>
#include <cmath>

#include "reports/model/benchmark.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

constexpr std::int64_t kLeastCount = 3;  // Taken even when the time is spent.
constexpr std::int64_t kLeastTightCount = 5;
constexpr std::int64_t kMostCount = 200;
constexpr std::int64_t kMostTimedCount = 100'000;  // With a least time.
constexpr int kFewestBatches = 4, kFewestStagedTurns = 12;
constexpr Ns kBatchNs = 15'000'000;
constexpr Ns kTurnNs = 5'000'000;
constexpr double kTightShare = 0.0025, kTightCopyShare = 0.01;
constexpr double kTimerStepNs = 32;
constexpr double kSerialBlocks = 32'768;

bool is_tight(const std::vector<double>& values, double share) {
  if (std::ssize(values) < kLeastTightCount) return false;
  // The notch of a box plot: McGill, Tukey and Larsen (1978).
  const double half_width = 1.57 * (quantile(values, 0.75) - quantile(values, 0.25)) / std::sqrt(values.size());
  return half_width <= std::max(share * median_of(values), kTimerStepNs / 2);
}

}  // namespace

const char* stop_reason(const SamplingLimits& limits, const std::vector<double>& values, Ns elapsed_ns, bool copies) {
  const std::int64_t count = std::ssize(values);
  if (limits.exact_count) return count >= *limits.exact_count ? "count" : nullptr;
  const bool long_enough = elapsed_ns >= limits.min_time_ns;
  if (long_enough && is_tight(values, limits.in_turns && copies ? kTightCopyShare : kTightShare)) return "tight";
  if (count >= kLeastCount && elapsed_ns >= limits.max_time_ns) return "time";
  return count >= (long_enough ? kMostCount : kMostTimedCount) ? "count" : nullptr;
}

bool can_go_on(const char* reason) { return reason == nullptr || std::string_view(reason) == "tight"; }

int least_turns(const IterationShape& shape) { return shape.is_staged ? kFewestStagedTurns : kFewestBatches; }

std::int64_t batch_size(const SamplingLimits& limits, std::int64_t done, Ns iteration_ns, Ns elapsed_ns,
                        const IterationShape& shape) {
  const auto fitting_in = [&](Ns time) { return time / std::max<Ns>(1, iteration_ns); };
  // Batches grow with the count, so that looking at all values after each stays cheap.
  const std::int64_t most = std::max(kMostCount, done) / (limits.in_turns ? least_turns(shape) : kFewestBatches);
  const std::int64_t wanted = limits.in_turns ? std::clamp<std::int64_t>(fitting_in(kTurnNs), 1, most)
                                              : std::clamp(fitting_in(kBatchNs), kLeastTightCount, most);
  if (limits.exact_count) return std::min(wanted, *limits.exact_count - done);
  if (limits.in_turns) return wanted;
  return std::max({std::min(wanted, fitting_in(limits.max_time_ns - elapsed_ns)), kLeastCount - done, std::int64_t{1}});
}

IterationShape shape_of(const Timeline& timeline, std::span<const Index> operations) {
  IterationShape shape;
  for (const Index operation : operations) {
    const Work& work = timeline.work_of(operation);
    ++(work.shape ? shape.kernels : shape.other_operations);
    if (work.shape) shape.blocks += static_cast<double>(work.shape->blocks());
    if (work.kind == WorkKind::copy && (work.copy == CopyKind::HtoD || work.copy == CopyKind::DtoH)) {
      std::int64_t& largest = work.copy == CopyKind::HtoD ? shape.upload_bytes : shape.download_bytes;
      largest = std::max(largest, timeline.operations.bytes[operation]);
    }
    shape.is_staged = shape.is_staged || is_staged(work);
    shape.has_graph = shape.has_graph || work.in_graph || work.kind == WorkKind::graph;
    const std::vector<Index>& stream = timeline.operations.stream;
    shape.one_stream = shape.one_stream && stream[operation] == stream[operations.front()];
  }
  return shape;
}

KernelTracing pick_tracing(const IterationShape& shape) {
  const bool many_blocks = shape.kernels > 0 && shape.blocks > kSerialBlocks * static_cast<double>(shape.kernels);
  return many_blocks && shape.one_stream && !shape.has_graph ? KernelTracing::serial : KernelTracing::concurrent;
}

}  // namespace gpuwork
