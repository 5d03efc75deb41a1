// A job's collectives, in two stages: a small extract of each rank, and a match over the extracts.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reports/model/run.hpp"

namespace gpuwork {

/// One rank's part in a collective, as in the timeline's table.
struct CollectivePart {
  Ns start_ns = 0;
  Ns duration_ns = kNone;  ///< kNone without a kernel.
  std::int64_t sequence = kNone, bytes = kNone;
  CollectiveKind kind = CollectiveKind::barrier;

  [[nodiscard]] bool timed() const { return duration_ns != kNone; }
  [[nodiscard]] Ns end_ns() const { return start_ns + duration_ns; }
};

struct GroupParts {
  std::string group, members;
  std::int64_t ranks = kNone;
  bool numbered = false;              ///< Each part has a sequence of its own.
  std::vector<CollectivePart> parts;  ///< In the order of their sequences, or else of time.
};

/// What the match needs of one process. It points into no run.
struct RankCollectives {
  std::optional<std::int64_t> rank;
  Index repetition = 0;
  std::optional<std::int64_t> world_size;
  std::int64_t origin_unix_ns = 0;  ///< The wall clock at its time 0.
  std::optional<Ns> end_ns;         ///< Of its trace.
  std::optional<Ns> work_end_ns;    ///< Of its last operation that does not communicate.
  bool complete = false;
  std::vector<GroupParts> groups;
};

/// A group's collectives of one kind, with nccl-tests' figures.
struct CollectiveTotal {
  std::string group, members;
  CollectiveKind kind = CollectiveKind::barrier;
  std::optional<std::int64_t> ranks;
  std::int64_t traced_ranks = 0;  ///< If they are fewer, the times may hold waiting, and the rates are lower bounds.
  std::int64_t count = 0;
  Ns time_ns = 0;                ///< After the last rank had arrived.
  std::optional<Ns> waiting_ns;  ///< Before that, as the mean of the ranks. One rank alone does not show it.
  std::optional<std::int64_t> bytes;
  std::optional<double> algorithm_bytes_per_second, bus_bytes_per_second;
};

/// A collective that some ranks waited in, and others never reached.
struct MissedCollective {
  std::string group, members;
  CollectiveKind kind = CollectiveKind::barrier;
  std::int64_t sequence = 0;
  std::vector<std::int64_t> absent_ranks;
  std::int64_t waiting_ranks = 0;
  Ns waited_ns = 0;             ///< While the absent ranks were still traced.
  bool held_elsewhere = false;  ///< The absent ranks wait in another group themselves.
};

struct JobCollectives {
  std::vector<CollectiveTotal> totals;   ///< By falling time.
  std::vector<MissedCollective> missed;  ///< Those that are `held_elsewhere` come last.
};

/// One for each process that has collectives. The run must be normalized.
std::vector<RankCollectives> extract_collectives(const Run& run);

/// Extracts of one `repetition` are taken to be of one job.
JobCollectives match_rank_collectives(std::span<const RankCollectives> ranks);

}  // namespace gpuwork
