#include "reports/explain/collective_groups.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "reports/base/lists.hpp"

namespace gpuwork {

const CollectivePart* GroupMember::part(std::int64_t sequence) const {
  const auto found = std::ranges::lower_bound(own->parts, sequence, {}, &CollectivePart::sequence);
  return found != own->parts.end() && found->sequence == sequence ? &*found : nullptr;
}

std::vector<ProcessGroup> process_groups(std::span<const RankCollectives> ranks) {
  std::map<std::tuple<Index, std::string_view, std::string_view>, ProcessGroup> groups;
  for (const RankCollectives& rank : ranks) {
    for (const GroupParts& own : rank.groups)
      groups[{rank.repetition, own.group, own.members}].push_back({&rank, &own});
  }
  return transformed(groups, [](auto& entry) { return std::move(entry.second); });
}

bool is_numbered(const ProcessGroup& group) {
  return std::ranges::all_of(group, [](const GroupMember& member) { return member.own->numbered; });
}

std::map<Index, std::pair<Index, Index>> groups_of_kernels(const Timeline& timeline) {
  std::map<Index, std::pair<Index, Index>> groups;
  const Collectives& table = timeline.collectives;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (const Index kernel = timeline.kernel_of_collective(row); kernel != kNone)
      groups[kernel] = {table.group[row], table.members[row]};
  }
  return groups;
}

}  // namespace gpuwork
