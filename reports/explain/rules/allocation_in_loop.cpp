// Memory that is freed and allocated again between launches, replayed as if it had been kept.
#include <fmt/core.h>

#include <map>

#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/explain/rules.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kFewestAllocationRounds = 3;

struct Reallocation {
  Index user = kNone;  ///< The first operation after it.
  std::vector<Index> calls;
};

struct Churn {
  std::vector<Index> releases;  ///< Since the last allocation.
  std::vector<Index> calls;     ///< Releases, and the allocations that follow them.
  std::vector<Reallocation> rounds;
  std::int64_t spare = 0;  ///< Buffers that were freed and not yet replaced.
};

}  // namespace

void reuse_allocations(const ReplayedPart& part, Change& change) {
  std::map<Index, Churn> processes;
  for (Index node = 0; node < std::ssize(part.graph.calls); ++node) {
    const CallNode& call = part.graph.calls[node];
    Churn& churn = processes[part.process(call)];
    if (call.kind == CallKind::release) {
      churn.releases.push_back(node);
      ++churn.spare;
    } else if (call.kind == CallKind::allocate && churn.spare > 0) {
      --churn.spare;
      churn.calls.insert(churn.calls.end(), churn.releases.begin(), churn.releases.end());
      churn.calls.push_back(node);
      churn.releases.clear();

    } else if (call.operation != kNone && !churn.calls.empty()) {
      churn.rounds.push_back({call.operation, std::exchange(churn.calls, {})});
    }
  }
  std::int64_t count = 0;
  Ns total = 0;
  for (const auto& [process, churn] : processes) {
    // Libraries free and allocate as they start, too, but then other kernels follow each time.
    std::map<std::string_view, std::size_t> rounds;
    for (const Reallocation& each : churn.rounds) ++rounds[part.work(each.user).name];
    for (const auto& [user, calls] : churn.rounds) {
      if (rounds[part.work(user).name] < kFewestAllocationRounds) continue;
      change.affected.push_back(user);
      for (const Index call : calls) {
        ++count;
        total += part.time(part.graph.calls[call]).length();
        change.drop_call(call);
        change.blamed.emplace_back(part.stack(part.graph.calls[call]), part.graph.calls[call].cost);
      }
    }
  }
  if (count == 0) return;
  change.evidence = fmt::format("{} free memory and allocate it again between launches, and take {}.",
                                counted(count, "call"), format_duration(static_cast<double>(total)));
  change.advice =
      "Allocate once before the loop, or use cudaMallocAsync and cudaFreeAsync, which draw on a pool. cudaFree also "
      "waits for the whole GPU.";
}

}  // namespace gpuwork
