// The extracts of a job's ranks, gathered by process group.
#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "reports/explain/collectives.hpp"

namespace gpuwork {

/// It points into the extracts.
struct GroupMember {
  const RankCollectives* rank = nullptr;
  const GroupParts* own = nullptr;

  /// Null if it has none. Its parts must be `numbered`.
  [[nodiscard]] const CollectivePart* part(std::int64_t sequence) const;
};

/// The members that have a trace, in one repetition. It is never empty.
using ProcessGroup = std::vector<GroupMember>;

std::vector<ProcessGroup> process_groups(std::span<const RankCollectives> ranks);

bool is_numbered(const ProcessGroup& group);

/// The `group` and `members` of each operation that is a described collective's kernel.
std::map<Index, std::pair<Index, Index>> groups_of_kernels(const Timeline& timeline);

std::vector<CollectiveTotal> total_collectives(const std::vector<ProcessGroup>& groups);
std::vector<MissedCollective> find_missed_collectives(const std::vector<ProcessGroup>& groups);

}  // namespace gpuwork
