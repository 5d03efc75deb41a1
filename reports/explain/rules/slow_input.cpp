// Long pauses of the host before a step's upload, replayed as if the input had been ready.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/explain/host_exchanges.hpp"
#include "reports/explain/rules.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

/// A smaller upload is a scalar or a shape.
constexpr std::int64_t kLeastInputBytes = 256;
constexpr Ns kWaitsForInputNs = 1'000'000;
/// A host that takes no longer than this for each byte between a download and an upload only moves the array about.
constexpr Ns kHostCopyNsPerByte = 2;

/// Any loop has some code of its own at the top, which a trace cannot tell from a wait for input.
constexpr double kLeastWaitingShare = 0.05;

struct InputWait {
  Index upload = kNone;
  std::vector<Index> calls;  ///< Each after a long pause.
  Ns ns = 0;
  bool after_download = false;  ///< Of more than a few numbers.
};

InputWait wait_before(const ReplayedPart& part, Index upload_call) {
  InputWait wait{.upload = part.graph.calls[upload_call].operation};
  for (const Index call : calls_since_kernel(part, upload_call)) {
    if (const Index copy = part.graph.calls[call].operation; copy != kNone && part.work(copy).copy == CopyKind::DtoH) {
      wait.after_download = wait.after_download || !is_read(part.work(copy), part.bytes(copy));
    }
    if (part.graph.calls[call].pause < kWaitsForInputNs) continue;
    wait.calls.push_back(call);
    wait.ns += part.graph.calls[call].pause;
  }
  return wait;
}

}  // namespace

void have_input_ready(const ReplayedPart& part, Change& change) {
  if (part.step_count() == 0) return;
  std::map<Index, bool> returning;
  for (const RoundTrip& trip : find_round_trips(part)) returning[trip.upload] = trip.certain;
  std::map<std::pair<Index, std::ptrdiff_t>, InputWait> longest;  // By process and step.
  for (Index node = 0; node < std::ssize(part.graph.calls); ++node) {
    const CallNode& call = part.graph.calls[node];
    if (call.operation == kNone || part.work(call.operation).copy != CopyKind::HtoD) continue;
    const std::int64_t bytes = part.bytes(call.operation);
    if (bytes >= 0 && bytes < kLeastInputBytes) continue;
    InputWait wait = wait_before(part, node);
    const auto trip = returning.find(call.operation);
    if (wait.ns == 0 || (trip != returning.end() && (trip->second || wait.ns <= kHostCopyNsPerByte * bytes))) continue;
    InputWait& known = longest[{part.process(call), part.step_at(part.time(call).start)}];
    if (wait.ns > known.ns) known = std::move(wait);
  }
  // A pause that follows a download only now and then writes a checkpoint or a result.
  const auto writes = [](const auto& entry) { return entry.second.after_download; };
  if (2 * std::ranges::count_if(longest, writes) < part.step_count()) std::erase_if(longest, writes);
  if (longest.size() < 2) return;
  change.least_share = kLeastWaitingShare;
  Ns total = 0;
  for (const auto& [step, wait] : longest) {
    total += wait.ns;
    change.affected.push_back(wait.upload);
    for (const Index call : wait.calls) {
      change.call(call).pause = kLaunchPauseNs;
      change.blamed_pauses.emplace_back(call, part.graph.calls[call].pause);
    }
  }
  change.evidence = fmt::format("Before {}, the host spends {} on average in its own code, and launches nothing.",
                                counted(std::ssize(longest), "upload"),
                                format_duration(static_cast<double>(total) / static_cast<double>(longest.size())));
  change.advice =
      "Prepare the next input while the GPU works: more loader workers (PyTorch: num_workers), a thread that fetches "
      "ahead, or cheaper decoding.";
}

}  // namespace gpuwork
