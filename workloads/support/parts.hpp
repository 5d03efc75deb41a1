// Divides n elements into shards for several GPUs, or into chunks whose copies overlap.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpuwork::workloads {

inline constexpr std::int64_t kKi = 1 << 10;
inline constexpr std::int64_t kMi = 1 << 20;

struct Part {
  std::int64_t first = 0, count = 0;

  bool operator==(const Part&) const = default;
};

constexpr std::int64_t divide_up(std::int64_t n, std::int64_t by) { return n / by + (n % by != 0 ? 1 : 0); }

/// Exactly `shards` parts, whose sizes differ by at most 1. With fewer elements than shards the last ones are empty.
inline std::vector<Part> split_evenly(std::int64_t n, std::int64_t shards) {
  std::vector<Part> parts;
  for (std::int64_t shard = 0, first = 0; shard < shards; ++shard) {
    parts.push_back({first, n / shards + (shard < n % shards ? 1 : 0)});
    first += parts.back().count;
  }
  return parts;
}

/// Parts of `size` elements, and a shorter last one.
inline std::vector<Part> split_by_size(std::int64_t n, std::int64_t size) {
  std::vector<Part> parts;
  for (std::int64_t first = 0; first < n; first += parts.back().count) {
    parts.push_back({first, std::min(size, n - first)});
  }
  return parts;
}

/// The last chunk's kernel and download overlap nothing, which asks for many chunks; every copy has a fixed cost of
/// some microseconds, which asks for large ones. All start on a multiple of 1 MiB, and so suit 16-byte loads.
inline std::vector<Part> split_for_overlap(std::int64_t n, std::int64_t element_bytes) {
  constexpr std::int64_t kMostChunks = 32;
  const std::int64_t least = kMi / element_bytes;
  return split_by_size(n, divide_up(divide_up(n, kMostChunks), least) * least);
}

}  // namespace gpuwork::workloads
