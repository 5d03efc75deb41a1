// What a GPU operation is, apart from when and where it ran. Equal operations share one Work.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "reports/model/types.hpp"

namespace gpuwork {

struct LaunchShape {
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  std::optional<std::int64_t> registers;               ///< per thread
  std::optional<std::int64_t> shared_bytes;            ///< per block, static and dynamic
  std::optional<std::int64_t> local_bytes;             ///< per thread: spills and stack
  std::optional<std::array<std::int64_t, 3>> cluster;  ///< In blocks; none without clusters, or if not known.

  [[nodiscard]] std::int64_t blocks() const { return grid[0] * grid[1] * grid[2]; }
  [[nodiscard]] std::int64_t threads_per_block() const { return block[0] * block[1] * block[2]; }
  auto operator<=>(const LaunchShape&) const = default;
};

struct Work {
  WorkKind kind = WorkKind::kernel;
  std::string name;  ///< A kernel's whole demangled name; else "copy HtoD" and the like, "memset" or "graph".
  std::optional<LaunchShape> shape;
  CopyKind copy = CopyKind::unknown;
  MemoryKind source = MemoryKind::unknown;
  MemoryKind destination = MemoryKind::unknown;  ///< Also a memset's target.
  Index source_device = kNone;                   ///< Of a peer copy, into Run::devices.
  Index destination_device = kNone;
  std::int64_t copies = 1;  ///< One operation of a batch stands for several copies.
  bool in_graph = false;
  /// Under `--graphs sample`, which of its process's graphs it is, or is a node of. They count from 1.
  std::int64_t sampled_graph = 0;

  auto operator<=>(const Work&) const = default;
};

inline Work copy_work(CopyKind kind, MemoryKind source, MemoryKind destination) {
  return {.kind = WorkKind::copy,
          .name = "copy " + std::string(name_of(kind)),
          .copy = kind,
          .source = source,
          .destination = destination};
}

inline Work memset_work(MemoryKind target) {
  return {.kind = WorkKind::memset, .name = "memset", .destination = target};
}

}  // namespace gpuwork
