// Small downloads that the host waits for again and again, replayed with the values kept on the GPU.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/base/number_text.hpp"
#include "reports/explain/host_exchanges.hpp"
#include "reports/explain/rules.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kFewestReadsInALoop = 10;
/// A pause this short before a read is the framework's way to it.
constexpr Ns kReadDispatchNs = 10'000;
/// A model's step is expected to read its loss or its token, so a single read must cost this much.
constexpr double kLeastShareOfUsualRead = 0.1;

bool runs_a_model(const ReplayedPart& part) {
  return std::ranges::any_of(part.run.timeline.works,
                             [](const Work& work) { return is_optimizer(work) || picks_token(work); });
}

Index call_of(const ReplayedPart& part, const BlockingRead& read) { return part.graph.operations[read.operation].call; }

/// Outside steps, only reads that follow the same kernel again and again are a loop's.
void keep_recurring(const ReplayedPart& part, std::vector<BlockingRead>& reads) {
  const auto kernel_before = [&](const BlockingRead& read) {
    const Index before = part.graph.operations[read.operation].links.front().node;
    return before == kNone ? std::string_view() : part.work(before).name;
  };
  std::map<std::string_view, std::size_t> counts;
  for (const BlockingRead& read : reads) ++counts[kernel_before(read)];
  std::erase_if(reads, [&](const BlockingRead& read) { return counts[kernel_before(read)] < kFewestReadsInALoop; });
}

void drop_read(const ReplayedPart& part, const BlockingRead& read, Change& change) {
  change.affected.push_back(read.operation);
  change.blamed.emplace_back(part.stack(read.operation), 1);
  change.drop_operation(read.operation);
  change.drop_call(call_of(part, read));
  if (Ns& pause = change.call(call_of(part, read)).pause; pause <= kReadDispatchNs) pause = std::min<Ns>(pause, 0);
  if (read.wait == kNone) return;
  change.drop_call(read.wait);
  change.call(read.wait).pause = 0;
}

}  // namespace

void keep_values_on_gpu(const ReplayedPart& part, Change& change) {
  std::map<Index, std::vector<BlockingRead>> of_process;
  for (const BlockingRead& read : find_blocking_reads(part))
    of_process[part.process(part.graph.calls[call_of(part, read)])].push_back(read);
  const std::ptrdiff_t steps = part.step_count();
  std::int64_t most = 0;
  for (auto& [process, reads] : of_process) {
    if (steps == 0) keep_recurring(part, reads);
    // A read for a log, every few steps, is how it should be.
    if (4 * std::ssize(reads) < 3 * steps || reads.size() < 3) continue;
    most = std::max<std::int64_t>(most, std::ssize(reads));
    const bool several = steps > 0 && std::ssize(reads) >= 2 * steps;
    const auto step_of = [&](std::size_t i) {
      return part.step_at(part.time(part.graph.calls[call_of(part, reads[i])]).start);
    };
    for (std::size_t i = 0; i + 1 < reads.size(); ++i) {
      if (!several || step_of(i) == step_of(i + 1)) drop_read(part, reads[i], change);
    }
  }
  if (change.affected.empty()) return;
  const std::int64_t per_step = steps == 0 ? 0 : (most + steps / 2) / steps;
  if (per_step == 1 && runs_a_model(part)) change.least_share = kLeastShareOfUsualRead;
  const std::string how_often = steps == 0      ? format_count(most) + " times"
                                : per_step == 1 ? "once a step"
                                                : format_count(per_step) + " times a step";
  change.evidence = fmt::format(
      "The host reads a few bytes and waits for them {}, as .item(), `if tensor:` or a flag does. Each time the GPU "
      "runs dry.",
      how_often);
  // A single read cannot go, and the trace does not say how seldom would do. Without any, the saving is a bound.
  change.at_most = steps == 0 || most < 2 * steps;
  change.advice = change.at_most ? "Read the value only every ten or twenty rounds, or copy it to pinned memory "
                                   "without waiting and look at it a round later."
                                 : "Keep these values on the GPU, and read them together, once a step or less often.";
}

}  // namespace gpuwork
