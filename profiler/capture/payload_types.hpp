// What gpuwork uses of the binary interface of NVTX's payload extension.
//
// Libraries bring their own NVTX, but CUDA 12.9 has no nvToolsExtPayload.h, so the layouts are stated here. A struct
// ends at the last field that is read. The tests call through NVIDIA's header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuwork::capture::payload {

/// nvtxExtModuleInfo_t, with which a copy of NVTX presents any of its extensions.
struct Module {
  struct Segment {
    std::size_t id, slot_count;
    std::intptr_t* slots;
  };
  std::uint16_t nvtx_version, size, id, compatibility;
  std::size_t segment_count;
  Segment* segments;
};

/// nvtxPayloadData_t
struct Data {
  std::uint64_t schema;  ///< Or the type of a single value.
  std::size_t size;      ///< SIZE_MAX leaves it to the tool.
  const char* bytes;
};

/// nvtxPayloadSchemaEntry_t, whole
struct Entry {
  std::uint64_t flags, type;
  const char *name, *description;
  std::uint64_t length, offset;  ///< An offset of 0 leaves it to the tool.
  const void *semantics, *reserved;
};

/// nvtxPayloadSchemaAttr_t
struct SchemaAttributes {
  std::uint64_t valid_fields;
  const char* name;
  std::uint64_t type, flags;
  const Entry* entries;
  std::size_t entry_count, static_size, pack_alignment;
  std::uint64_t id;
};

inline constexpr std::uint16_t kModuleId = 2;
/// These versions agree in all that is here.
inline constexpr std::uint16_t kOldestCompatibility = 0x0103, kNewestCompatibility = 0x0104;

enum Slot : std::uint8_t { kRegisterSchema = 0, kMark = 2, kPush = 3, kPop = 4, kStart = 5, kEnd = 6 };

inline constexpr std::uint64_t kHasName = 1U << 1U, kHasEntries = 1U << 4U, kHasPackAlignment = 1U << 7U,
                               kHasId = 1U << 8U;
inline constexpr std::uint64_t kStaticSchema = 1, kDynamicSchema = 2;
inline constexpr std::uint64_t kFirstDynamicId = std::uint64_t{1} << 32U;

/// An entry's flags. Those in `kLayoutFlags` say how it is stored.
inline constexpr std::uint64_t kPointer = 1U << 1U, kFixedSize = 1U << 4U, kZeroTerminated = 2U << 4U,
                               kLayoutFlags = 0xFF, kRoleFlags = 3U << 10U, kMessageRole = 1U << 10U;

/// The type of payload of a plain event that points to the extension's payloads.
inline constexpr auto kAttachedPayloads = static_cast<std::int32_t>(0xDFBD0009);

inline constexpr std::uint64_t kString = 75, kUtf8String = 76, kRegisteredString = 80;

/// Of a type of entry that is one number, whose alignment is its size. 0 for any other.
constexpr std::size_t size_of_number(std::uint64_t type) {
  switch (type) {
    // clang-format off
    case 1: case 2: case 11: case 12: case 25: case 32:
      return 1;
    case 3: case 4: case 13: case 14: case 26: case 42: case 50:
      return 2;
    case 5: case 6: case 15: case 16: case 19: case 24: case 27: case 43: case 68: case 69: case 71: case 73:
      return 4;
    case 7: case 8: case 9: case 10: case 17: case 18: case 20: case 22: case 23: case 44: case 70: case 72: case 74:
      return 8;
    // clang-format on
    default:
      return 0;
  }
}

}  // namespace gpuwork::capture::payload
