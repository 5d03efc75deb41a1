#include "profiler/capture/payload_names.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>

#include "profiler/capture/growing_list.hpp"

namespace gpuwork::capture::payload {
namespace {

struct Schema {
  const void* domain = nullptr;
  std::uint64_t id = 0;
  std::string name;
  std::optional<Entry> message;  ///< With its true offset.
};

GrowingList<Schema> schemas;
std::atomic<std::uint64_t> next_schema_id{kFirstDynamicId};

bool is_text(std::uint64_t type) { return type == kString || type == kUtf8String; }

bool holds_address(const Entry& entry) {
  const std::uint64_t layout = entry.flags & kLayoutFlags;
  return (layout & kPointer) != 0 ||
         (layout == 0 && (entry.type == kRegisteredString || (is_text(entry.type) && entry.length == 0)));
}

struct Extent {
  std::size_t size = 0, alignment = 0;  ///< 0 if it is not known.
};

Extent extent_of(const Entry& entry) {
  if (holds_address(entry)) return {sizeof(void*), alignof(void*)};
  const std::uint64_t layout = entry.flags & kLayoutFlags;
  if (is_text(entry.type)) return {layout == 0 || layout == kFixedSize ? entry.length : 0, 1};
  const std::size_t one = size_of_number(entry.type);
  if (layout == kFixedSize) return {one * entry.length, one};
  return layout == 0 ? Extent{one, one} : Extent{};
}

std::optional<Entry> locate_message(std::span<const Entry> entries, std::size_t pack_alignment) {
  std::optional<std::uint64_t> end = 0;  // Of the entry before.
  for (Entry entry : entries) {
    const Extent extent = extent_of(entry);
    const std::size_t alignment = pack_alignment > 0 ? std::min(extent.alignment, pack_alignment) : extent.alignment;
    const bool placed = entry.offset > 0 || (end && alignment > 0);
    if (entry.offset == 0 && end && alignment > 0) entry.offset = (*end + alignment - 1) / alignment * alignment;
    if ((entry.flags & kRoleFlags) == kMessageRole) return placed ? std::optional(entry) : std::nullopt;
    end = placed && extent.size > 0 ? std::optional(entry.offset + extent.size) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<Name> read_message(const Entry& entry, const Data& data) {
  if (data.bytes == nullptr || entry.offset >= data.size) return std::nullopt;
  const char* start = data.bytes + entry.offset;
  std::size_t room = data.size - entry.offset;
  if (holds_address(entry)) {
    if (room < sizeof start) return std::nullopt;
    std::memcpy(static_cast<void*>(&start), start, sizeof start);
    room = SIZE_MAX;
  }
  const std::uint64_t layout = entry.flags & kLayoutFlags;
  if (start == nullptr) return std::nullopt;
  if (entry.type == kRegisteredString && layout == 0) return Name{.registered = start};
  const std::uint64_t array = layout & ~kPointer;
  const bool fixed = (array == 0 || array == kFixedSize) && entry.length > 0;
  if (!is_text(entry.type) || !(fixed || array == 0 || array == kZeroTerminated)) return std::nullopt;
  if (fixed) room = std::min(room, entry.length);
  return Name{std::string(start, room > PTRDIFF_MAX ? std::strlen(start) : strnlen(start, room))};
}

const Schema* find_schema(const void* domain, std::uint64_t id) {
  return schemas.latest([&](const Schema& schema) { return schema.id == id && schema.domain == domain; });
}

}  // namespace

std::uint64_t register_schema(const void* domain, const SchemaAttributes& attributes) {
  const auto has = [&](std::uint64_t field) { return (attributes.valid_fields & field) != 0; };
  Schema schema{domain, has(kHasId) && attributes.id != 0 ? attributes.id : next_schema_id++};
  if (has(kHasName) && attributes.name != nullptr) schema.name = attributes.name;
  // The entries of a union overlap.
  const bool in_sequence = attributes.type == kStaticSchema || attributes.type == kDynamicSchema;
  if (in_sequence && has(kHasEntries) && attributes.entries != nullptr) {
    schema.message = locate_message({attributes.entries, attributes.entry_count},
                                    has(kHasPackAlignment) ? attributes.pack_alignment : 0);
  }
  return schemas.add(std::move(schema)).id;
}

Name name_in(const void* domain, std::span<const Data> payloads) {
  const Schema* named = nullptr;
  for (const Data& data : payloads) {
    std::optional<Entry> message;
    if (is_text(data.schema) || data.schema == kRegisteredString) {
      message = {.flags = is_text(data.schema) ? kZeroTerminated : 0, .type = data.schema};
    } else if (const Schema* schema = find_schema(domain, data.schema)) {
      message = schema->message;
      if (named == nullptr && !schema->name.empty()) named = schema;
    }
    if (auto name = message ? read_message(*message, data) : std::nullopt) return std::move(*name);
  }
  return {named != nullptr ? named->name : "payload"};
}

}  // namespace gpuwork::capture::payload
