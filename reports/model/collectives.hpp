// The timeline's tables on collectives: operations that all ranks of a group make together.
#pragma once

#include <cstdint>
#include <vector>

#include "reports/model/types.hpp"

namespace gpuwork {

/// One rank's part in each collective that the trace describes. The times are those of its kernel. If the trace has no
/// kernel for it, as when that never ended, they are the moment of the host's call.
struct Collectives {
  std::vector<Ns> start_ns, duration_ns;
  std::vector<Index> process;
  std::vector<Index> stream;          ///< kNone without a kernel.
  std::vector<Index> group, members;  ///< Names. Groups of one name differ if their lists of members do.
  std::vector<CollectiveKind> kind;
  std::vector<std::int64_t> sequence;  ///< Counts the group's collectives, alike on all its ranks.
  std::vector<std::int64_t> bytes;     ///< Of the message, or of one rank's part if the kind `has_parts`.
  std::vector<std::int32_t> ranks;     ///< The size of the group.

  static void columns(auto& table, auto&& visit) {
    visit("start_ns", table.start_ns);
    visit("duration_ns", table.duration_ns);
    visit("process", table.process);
    visit("stream", table.stream);
    visit("group", table.group);
    visit("members", table.members);
    visit("kind", table.kind);
    visit("sequence", table.sequence);
    visit("bytes", table.bytes);
    visit("ranks", table.ranks);
  }
  struct Row {
    Ns start_ns = 0, duration_ns = 0;
    Index process = kNone, stream = kNone, group = kNone, members = kNone;
    CollectiveKind kind = CollectiveKind::barrier;
    std::int64_t sequence = kNone, bytes = kNone;
    std::int32_t ranks = kNone;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return start_ns.size(); }
  bool operator==(const Collectives&) const = default;
};

/// Until when each process with collectives was traced. It outlasts merging, which adds up the ranks' losses.
struct TraceEnds {
  std::vector<Ns> time_ns;
  std::vector<Index> process;
  std::vector<std::uint8_t> complete;  ///< The process lost nothing, so what its trace lacks did not happen.

  static void columns(auto& table, auto&& visit) {
    visit("time_ns", table.time_ns);
    visit("process", table.process);
    visit("complete", table.complete);
  }
  struct Row {
    Ns time_ns = 0;
    Index process = kNone;
    bool complete = false;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return time_ns.size(); }
  bool operator==(const TraceEnds&) const = default;
};

/// Whether its message has a part for each rank.
constexpr bool has_parts(CollectiveKind kind) {
  using enum CollectiveKind;
  return kind == all_gather || kind == reduce_scatter || kind == all_to_all || kind == gather || kind == scatter;
}

}  // namespace gpuwork
