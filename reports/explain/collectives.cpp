#include "reports/explain/collectives.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "reports/base/lists.hpp"
#include "reports/explain/collective_groups.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

void order_parts(GroupParts& own) {
  std::vector<CollectivePart> ordered = own.parts;
  std::ranges::sort(ordered, {}, &CollectivePart::sequence);
  own.numbered = ordered.front().sequence != kNone &&
                 std::ranges::adjacent_find(ordered, {}, &CollectivePart::sequence) == ordered.end();
  if (own.numbered) own.parts = std::move(ordered);
}

void add_ends(const Timeline& timeline, std::map<Index, RankCollectives>& ranks) {
  const TraceEnds& ends = timeline.trace_ends;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const auto found = ranks.find(ends.process[i]);
    if (found == ranks.end()) continue;
    found->second.end_ns = ends.time_ns[i];
    found->second.complete = ends.complete[i] == 1;
  }
  const std::vector<bool> communicates = transformed(timeline.works, is_communication);
  for (std::size_t i = 0; i < timeline.operations.size(); ++i) {
    const auto found = ranks.find(timeline.stream_of(i).process);
    if (found == ranks.end() || communicates[timeline.operations.work[i]]) continue;
    std::optional<Ns>& end = found->second.work_end_ns;
    end = std::max(end, std::optional(timeline.operations.end_ns(i)));
  }
}

}  // namespace

std::vector<RankCollectives> extract_collectives(const Run& run) {
  const Timeline& timeline = run.timeline;
  const Collectives& table = timeline.collectives;
  if (table.size() == 0) return {};
  std::map<std::tuple<Index, Index, Index>, GroupParts> groups;
  for (std::size_t i = 0; i < table.size(); ++i) {
    GroupParts& own = groups[{table.process[i], table.group[i], table.members[i]}];
    own.ranks = std::max<std::int64_t>(own.ranks, table.ranks[i]);
    own.parts.push_back({table.start_ns[i], table.stream[i] == kNone ? kNone : table.duration_ns[i], table.sequence[i],
                         table.bytes[i], table.kind[i]});
  }
  std::map<Index, RankCollectives> ranks;
  for (auto& [key, own] : groups) {
    const auto [process, group, members] = key;
    own.group = timeline.names[group];
    if (members != kNone) own.members = timeline.names[members];
    order_parts(own);
    RankCollectives& rank = ranks[process];
    rank.rank = run.processes[process].rank;
    rank.repetition = run.processes[process].repetition;
    rank.world_size = run.world_size;
    rank.origin_unix_ns = run.start_unix_ns.value_or(0);
    rank.groups.push_back(std::move(own));
  }
  add_ends(timeline, ranks);
  return transformed(ranks, [](auto& entry) { return std::move(entry.second); });
}

JobCollectives match_rank_collectives(std::span<const RankCollectives> ranks) {
  const std::vector<ProcessGroup> groups = process_groups(ranks);
  return {total_collectives(groups), find_missed_collectives(groups)};
}

}  // namespace gpuwork
