// Page faults in managed memory, replayed as if the same bytes had been copied in one piece.
#include <fmt/core.h>

#include <algorithm>

#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/explain/migration_stalls.hpp"
#include "reports/explain/rules.hpp"

namespace gpuwork {

void move_pages_ahead(const ReplayedPart& part, Change& change) {
  MigrationStall all;
  bool both_ways = false;
  for (const MigrationStall& stall : find_migration_stalls(part)) {
    Ns& time = stall.time_in(change.edited());
    // A graph without the tracer has lost some of this stall already.
    const Ns stalled = stall.ns - (stall.traced_time(part) - time);
    time -= std::clamp<Ns>(stalled - part.pinned.of(stall.device, stall.direction).time_for(stall.bytes), 0,
                           std::max<Ns>(time, 0));
    const Index next = stall.call == kNone ? kNone : part.graph.calls[stall.call].operation;
    change.affected.push_back(stall.operation != kNone ? stall.operation : next != kNone ? next : part.size() - 1);
    if (stall.call != kNone) {
      change.blamed_pauses.emplace_back(stall.call, stall.ns);
    } else {
      change.blamed.emplace_back(stall.operation == kNone ? kNone : part.stack(stall.operation), stall.ns);
    }
    both_ways = both_ways || (stall.call != kNone && stall.direction == CopyKind::DtoH);
    all.count += stall.count;
    all.bytes += stall.bytes;
    all.ns += stall.ns;
  }
  change.evidence = fmt::format("Page faults move {} of managed memory in {}, and hold up kernels or the host for {}.",
                                format_bytes(all.bytes), counted(all.count, "migration"),
                                format_duration(static_cast<double>(all.ns)));
  change.advice = "Prefetch with cudaMemPrefetchAsync before each side uses the data.";
  if (both_ways) {
    change.advice += " For data that goes back and forth, copies between device and pinned memory save more.";
  }
}

}  // namespace gpuwork
