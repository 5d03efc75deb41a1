// Matches the ranks' parts in each collective, and adds up its time and bytes as nccl-tests defines them.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "reports/base/lists.hpp"
#include "reports/explain/collective_groups.hpp"

namespace gpuwork {
namespace {

/// One collective: a part with a kernel for each member.
using MatchedParts = std::vector<const CollectivePart*>;

bool are_one_collective(const MatchedParts& parts) {
  return std::ranges::all_of(parts, [&](const CollectivePart* part) {
    return part != nullptr && part->timed() && part->kind == parts[0]->kind;
  });
}

std::vector<MatchedParts> parts_by_sequence(const ProcessGroup& group) {
  std::vector<MatchedParts> matched;
  for (const CollectivePart& first : group.front().own->parts) {
    MatchedParts parts = transformed(group, [&](const GroupMember& member) { return member.part(first.sequence); });
    if (are_one_collective(parts)) matched.push_back(std::move(parts));
  }
  return matched;
}

/// Each member's parts that have a kernel, in the order of time.
using MemberKernels = std::vector<std::vector<const CollectivePart*>>;

/// A kernel that ends before another rank's next one starts has lost its partners.
std::vector<MatchedParts> parts_by_time(const ProcessGroup& group, const MemberKernels& kernels) {
  std::vector<MatchedParts> matched;
  std::vector<std::span<const CollectivePart* const>> queues(kernels.begin(), kernels.end());
  while (std::ranges::none_of(queues, [](auto queue) { return queue.empty(); })) {
    MatchedParts heads = transformed(queues, [](auto queue) { return queue.front(); });
    const auto on_wall = [&](std::size_t member, Ns time) { return group[member].rank->origin_unix_ns + time; };
    Ns last_start = INT64_MIN;
    for (std::size_t i = 0; i < heads.size(); ++i) last_start = std::max(last_start, on_wall(i, heads[i]->start_ns));
    bool together = true;
    for (std::size_t i = 0; i < heads.size(); ++i) {
      if (on_wall(i, heads[i]->end_ns()) >= last_start) continue;
      together = false;
      queues[i] = queues[i].subspan(1);
    }
    if (!together) continue;
    for (auto& queue : queues) queue = queue.subspan(1);
    if (are_one_collective(heads)) matched.push_back(std::move(heads));
  }
  return matched;
}

/// Empty unless all members have the same series of kinds.
std::vector<MatchedParts> parts_by_order(const MemberKernels& kernels) {
  const std::size_t count = kernels.front().size();
  if (std::ranges::any_of(kernels, [&](const auto& own) { return own.size() != count; })) return {};
  std::vector<MatchedParts> matched;
  for (std::size_t i = 0; i < count; ++i) {
    matched.push_back(transformed(kernels, [&](const auto& own) { return own[i]; }));
    if (!are_one_collective(matched.back())) return {};
  }
  return matched;
}

std::vector<MatchedParts> match_parts(const ProcessGroup& group) {
  if (is_numbered(group)) return parts_by_sequence(group);
  MemberKernels kernels;
  for (const GroupMember& member : group) {
    auto& own = kernels.emplace_back();
    for (const CollectivePart& part : member.own->parts) {
      if (part.timed()) own.push_back(&part);
    }
    std::ranges::stable_sort(own, {}, &CollectivePart::start_ns);
  }
  // Equal counts can be chance, where traces were cut from a longer run. Then times match all but the ends.
  std::vector<MatchedParts> timed = parts_by_time(group, kernels), ordered = parts_by_order(kernels);
  const bool clocks_differ = timed.size() + 2 < ordered.size() || 2 * timed.size() < ordered.size();
  return clocks_differ ? std::move(ordered) : std::move(timed);
}

/// What each rank's link carries for one byte of the message.
double bus_factor(CollectiveKind kind, double ranks) {
  if (kind == CollectiveKind::all_reduce) return 2 * (ranks - 1) / ranks;
  return has_parts(kind) ? (ranks - 1) / ranks : 1;
}

struct CollectiveSum {
  CollectiveTotal total;
  double waiting_ns = 0;
  double bytes = 0, sized_ns = 0;  ///< Of the collectives whose bytes are known.
  bool sized = false;

  /// The shortest kernel is that of the last rank, which needs no common clock.
  void add(const MatchedParts& parts) {
    const Ns time = (*std::ranges::min_element(parts, {}, &CollectivePart::duration_ns))->duration_ns;
    const auto members = static_cast<double>(parts.size());
    double own_bytes = 0;
    for (const CollectivePart* part : parts) {
      waiting_ns += static_cast<double>(part->duration_ns - time) / members;
      own_bytes += static_cast<double>(part->bytes);
    }
    ++total.count;
    total.time_ns += time;
    if (std::ranges::count(parts, kNone, &CollectivePart::bytes) > 0) return;
    if (has_parts(total.kind) && !total.ranks) return;
    sized = true;
    sized_ns += static_cast<double>(time);
    bytes += own_bytes / members * (has_parts(total.kind) ? static_cast<double>(total.ranks.value_or(1)) : 1);
  }

  [[nodiscard]] CollectiveTotal finished() const {
    CollectiveTotal whole = total;
    if (whole.traced_ranks > 1) whole.waiting_ns = std::llround(waiting_ns);
    if (sized) whole.bytes = std::llround(std::min(bytes, 0x1p62));
    if (sized_ns <= 0) return whole;
    const double rate = bytes / sized_ns * 1e9;
    whole.algorithm_bytes_per_second = rate;
    if (total.ranks) whole.bus_bytes_per_second = rate * bus_factor(total.kind, static_cast<double>(*total.ranks));
    return whole;
  }
};

/// The ranks that have collectives, in each repetition.
using JobRanks = std::map<Index, std::set<std::int64_t>>;

JobRanks job_ranks(const std::vector<ProcessGroup>& groups) {
  JobRanks ranks;
  for (const ProcessGroup& group : groups) {
    for (const GroupMember& member : group) ranks[member.rank->repetition].insert(member.rank->rank.value_or(kNone));
  }
  return ranks;
}

/// NCCL does not give the size of a split group. It is the number of members, if no rank of the job is missing.
std::optional<std::int64_t> group_size(const ProcessGroup& group, const JobRanks& ranks) {
  std::int64_t size = kNone;
  for (const GroupMember& member : group) size = std::max(size, member.own->ranks);
  if (size > 0) return size;
  const RankCollectives& first = *group.front().rank;
  return first.world_size == std::ssize(ranks.at(first.repetition)) ? std::optional(std::ssize(group)) : std::nullopt;
}

}  // namespace

std::vector<CollectiveTotal> total_collectives(const std::vector<ProcessGroup>& groups) {
  std::map<std::tuple<std::string_view, std::string_view, CollectiveKind, std::optional<std::int64_t>>, CollectiveSum>
      sums;
  const JobRanks in_job = job_ranks(groups);
  for (const ProcessGroup& group : groups) {
    const GroupParts& named = *group.front().own;
    const std::optional<std::int64_t> ranks = group_size(group, in_job);
    for (const MatchedParts& parts : match_parts(group)) {
      const CollectiveKind kind = parts.front()->kind;
      const auto [entry, added] = sums.try_emplace({named.group, named.members, kind, ranks});
      CollectiveTotal& total = entry->second.total;
      if (added) total = {named.group, named.members, kind, ranks, std::ssize(group)};
      total.traced_ranks = std::min(total.traced_ranks, std::ssize(group));
      entry->second.add(parts);
    }
  }
  std::vector<CollectiveTotal> totals = transformed(sums, [](const auto& entry) { return entry.second.finished(); });
  std::ranges::stable_sort(totals, std::greater<>(), &CollectiveTotal::time_ns);
  return totals;
}

}  // namespace gpuwork
