// Finds the ranks that never reached a collective which others wait in.
#include <algorithm>

#include "reports/explain/collective_groups.hpp"

namespace gpuwork {
namespace {

/// Traces end at different times, and ranks are late. Only a wait this long, and this many times as long as the group's
/// median collective, is taken for a hang.
constexpr Ns kLeastHangNs = 2'000'000'000;
constexpr Ns kHangOverMedian = 10;

/// Whether the collective ended in the regular way. One that some traces lack may have been aborted, if it was long.
bool ended_everywhere(const ProcessGroup& group, std::int64_t sequence) {
  bool all = true, brief = false;
  for (const GroupMember& member : group) {
    const CollectivePart* part = member.part(sequence);
    if (part != nullptr && !part->timed()) return false;
    all = all && part != nullptr;
    brief = brief || (part != nullptr && part->duration_ns < kLeastHangNs);
  }
  return all || brief;
}

/// The member must have a kernel in the group.
Ns least_hang_ns(const GroupMember& member) {
  std::vector<Ns> times;
  for (const CollectivePart& part : member.own->parts) {
    if (part.timed()) times.push_back(part.duration_ns);
  }
  std::ranges::sort(times);
  return std::max(kLeastHangNs, kHangOverMedian * times[(times.size() - 1) / 2]);
}

/// A kernel that still waits has no record. It need not have started before the rank's other work was done.
Interval wait_in(const GroupMember& member, const CollectivePart& part) {
  if (part.timed()) return {part.start_ns, part.end_ns()};
  const Ns start = std::max(part.start_ns, member.rank->work_end_ns.value_or(part.start_ns));
  return {start, std::max(start, member.rank->end_ns.value_or(start))};
}

/// In the other kinds, no rank's kernel ends before all have come.
bool is_rooted(CollectiveKind kind) {
  using enum CollectiveKind;
  return kind == broadcast || kind == reduce || kind == gather || kind == scatter;
}

/// Whether the rank's last part in some other group waits until about the end of its trace.
bool waits_elsewhere(const GroupMember& member) {
  return std::ranges::any_of(member.rank->groups, [&](const GroupParts& other) {
    const Interval wait = wait_in(member, other.parts.back());
    return &other != member.own && wait.length() >= kLeastHangNs &&
           wait.end > member.rank->end_ns.value_or(0) - kLeastHangNs;
  });
}

std::optional<MissedCollective> find_missed(ProcessGroup group, std::int64_t sequence) {
  if (!ended_everywhere(group, sequence - 1)) return std::nullopt;
  std::erase_if(group, [&](const GroupMember& member) { return member.part(sequence - 1) == nullptr; });
  // That one ended on all ranks at once, so times since its end need no common clock.
  const auto since_last = [&](const GroupMember& member, Ns time) {
    return std::max<Ns>(time - member.part(sequence - 1)->end_ns(), 0);
  };

  MissedCollective missed{
      .group = group.front().own->group, .members = group.front().own->members, .sequence = sequence};
  std::vector<Interval> waits;
  for (const GroupMember& member : group) {
    const CollectivePart* part = member.part(sequence);
    if (part == nullptr) continue;
    if (part->timed() && !is_rooted(part->kind) && part->duration_ns < kLeastHangNs) return std::nullopt;
    const Interval own = wait_in(member, *part), wait{since_last(member, own.start), since_last(member, own.end)};
    if (wait.length() >= kLeastHangNs) waits.push_back(wait);
    missed.kind = part->kind;
  }
  missed.waiting_ranks = std::ssize(waits);

  MissedCollective held = missed;
  held.held_elsewhere = true;
  for (const GroupMember& member : group) {
    const RankCollectives& rank = *member.rank;
    if (member.own->parts.back().sequence >= sequence || !rank.complete || !rank.rank || !rank.end_ns) continue;
    const Ns traced_until = since_last(member, *rank.end_ns);
    Ns waited = 0;
    for (const Interval wait : waits) waited = std::max(waited, std::min(wait.end, traced_until) - wait.start);
    if (waited < least_hang_ns(member)) continue;
    MissedCollective& own = waits_elsewhere(member) ? held : missed;
    own.waited_ns = own.absent_ranks.empty() ? waited : std::min(own.waited_ns, waited);
    own.absent_ranks.push_back(*rank.rank);
  }
  if (missed.absent_ranks.empty()) missed = std::move(held);
  std::ranges::sort(missed.absent_ranks);
  return missed.absent_ranks.empty() ? std::nullopt : std::optional(std::move(missed));
}

/// A group hangs in its last collective with a kernel, which was then aborted, or in the next.
std::optional<MissedCollective> find_missed(const ProcessGroup& group) {
  if (!is_numbered(group)) return std::nullopt;
  std::int64_t last = kNone;
  for (const GroupMember& member : group) {
    for (const CollectivePart& part : member.own->parts) last = std::max(last, part.timed() ? part.sequence : kNone);
  }
  std::optional<MissedCollective> aborted = find_missed(group, last);
  return aborted ? aborted : find_missed(group, last + 1);
}

}  // namespace

std::vector<MissedCollective> find_missed_collectives(const std::vector<ProcessGroup>& groups) {
  std::vector<MissedCollective> all;
  for (const ProcessGroup& group : groups) {
    if (std::optional<MissedCollective> missed = find_missed(group)) all.push_back(std::move(*missed));
  }
  std::ranges::stable_sort(
      all, {}, [](const MissedCollective& each) { return std::pair(each.held_elsewhere, -each.waited_ns); });
  return all;
}

}  // namespace gpuwork
