#include "profiler/capture/payload_nccl.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <cstring>
#include <optional>
#include <string_view>

#include "profiler/capture/growing_list.hpp"

namespace gpuwork::capture::payload {
namespace {

/// The function that a schema is for is told by its id, which NCCL keeps from version to version.
constexpr std::uint64_t kFirstStaticId = 1U << 24U;
constexpr std::uint64_t kInitRank = 0, kInitAll = 1, kInitRankConfig = 11, kInitRankScalable = 12, kSplit = 13,
                        kShrink = 15;

std::optional<CollectiveKind> nccl_collective(std::uint64_t function) {
  using enum CollectiveKind;
  // The second id is of the function's form with a configuration.
  switch (function) {
    // clang-format off
    case 4: case 28: return all_gather;
    case 5: case 25: return all_reduce;
    case 6: case 26: return broadcast;
    case 7: case 29: return reduce_scatter;
    case 8: case 27: return reduce;
    case 16: case 30: return all_to_all;
    case 17: case 31: return gather;
    case 18: case 32: return scatter;
    default: return std::nullopt;
      // clang-format on
  }
}

struct NcclField {
  std::uint64_t offset = 0;
  std::size_t size = 0;  ///< 0 if the schema lacks it.

  [[nodiscard]] std::optional<std::uint64_t> in(const Data& data) const {
    std::optional<std::uint64_t> value = 0;  // GCC 12 takes the copy of a plain nullopt for uninitialised.
    if (size == 0 || data.bytes == nullptr || offset > data.size || size > data.size - offset) {
      value.reset();
    } else {
      std::memcpy(&*value, data.bytes + offset, size);
    }
    return value;
  }
};

struct NcclSchema {
  const void* domain = nullptr;
  std::uint64_t id = 0;
  NcclField communicator, bytes, ranks;
};

struct Communicator {
  explicit Communicator(std::uint64_t own_id) : id(own_id) {}

  const std::uint64_t id;  ///< A hash that all its ranks share.
  std::atomic<std::int64_t> ranks{kNone}, local_ranks{0}, collectives{0};
};

GrowingList<NcclSchema> nccl_schemas;
GrowingList<Communicator> communicators;

/// Threads that add the same one at once all get the earliest.
Communicator& communicator_with(std::uint64_t id) {
  const auto same = [&](const Communicator& each) { return each.id == id; };
  if (Communicator* known = communicators.earliest(same)) return *known;
  communicators.add(id);
  return *communicators.earliest(same);
}

std::int64_t none_above(std::optional<std::uint64_t> value, std::uint64_t most) {
  return value && *value <= most ? static_cast<std::int64_t>(*value) : kNone;
}

void note_collective(Communicator& communicator, CollectiveKind kind, std::int64_t bytes, CaptureControl& capture) {
  // The calls do not say which of a process's ranks they are for, and a lone rank launches no kernel.
  if (communicator.local_ranks > 1 || communicator.ranks == 1) return;
  std::array<char, 16> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), communicator.id, 16).ptr;
  capture.keep(journal::CollectiveCall{journal::now(),
                                       gettid(),
                                       {std::string_view(digits.data(), end)},
                                       kind,
                                       ++communicator.collectives,
                                       bytes,
                                       communicator.ranks});
}

void note_payload(const NcclSchema& schema, const Data& data, CaptureControl& capture) {
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 44U;
  const std::uint64_t id = schema.communicator.in(data).value_or(0), function = schema.id - kFirstStaticId;
  if (id == 0) return;
  const std::int64_t ranks = none_above(schema.ranks.in(data), INT32_MAX);
  if (const auto kind = nccl_collective(function)) {
    note_collective(communicator_with(id), *kind, none_above(schema.bytes.in(data), kMostBytes), capture);
  } else if (function == kInitRank || function == kInitRankConfig || function == kInitRankScalable ||
             function == kInitAll) {
    Communicator& made = communicator_with(id);
    made.ranks = ranks;
    made.local_ranks += function == kInitAll ? ranks : 1;
  } else if (function == kSplit || function == kShrink) {
    ++communicator_with(id).local_ranks;  // The number of ranks here is the parent's.
  }
}

}  // namespace

bool register_nccl_schema(const void* domain, std::uint64_t id, const SchemaAttributes& attributes) {
  if ((attributes.valid_fields & kHasEntries) == 0 || attributes.entries == nullptr || attributes.type != kStaticSchema)
    return false;
  NcclSchema schema{domain, id};
  for (const Entry& entry : std::span(attributes.entries, attributes.entry_count)) {
    // NCCL states each entry's offset.
    const bool placed = entry.offset > 0 || &entry == attributes.entries;
    if (entry.name == nullptr || !placed || (entry.flags & kLayoutFlags) != 0) continue;
    const std::string_view name = entry.name;
    const NcclField field{entry.offset, size_of_number(entry.type)};
    if (name == "NCCL communicator ID") schema.communicator = field;
    if (name == "Message size [bytes]") schema.bytes = field;
    if (name == "No. of ranks" || name == "No. of devices") schema.ranks = field;
  }
  if (schema.communicator.size == 0) return false;
  nccl_schemas.add(schema);
  return true;
}

void note_nccl_payloads(const void* domain, std::span<const Data> payloads, CaptureControl& capture) {
  for (const Data& data : payloads) {
    const auto fits = [&](const NcclSchema& each) { return each.id == data.schema && each.domain == domain; };
    if (const NcclSchema* schema = nccl_schemas.latest(fits)) note_payload(*schema, data, capture);
  }
}

}  // namespace gpuwork::capture::payload
