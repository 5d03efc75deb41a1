// The scalar types and closed vocabularies of the model. The journal stores the enumerators' values: only append.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpuwork {

using Ns = std::int64_t;

/// A position in one of a run's lists or tables.
using Index = std::int32_t;

/// In an integer column: no such row, or a value that is not known. Files hold `null`.
inline constexpr int kNone = -1;

/// `graph` is a whole graph launch whose nodes were not traced; it counts as compute, but not as a kernel.
enum class WorkKind : std::uint8_t { kernel, copy, memset, graph };
enum class CopyKind : std::uint8_t { unknown, HtoD, DtoH, DtoD, HtoH, PtoP, UVM_HtoD, UVM_DtoH, UVM_DtoD };
enum class MemoryKind : std::uint8_t { unknown, pageable, pinned, device, array, managed };

/// The first three block the host. `stream_on_event` makes a stream wait, not the host.
enum class WaitKind : std::uint8_t { host_on_device, host_on_stream, host_on_event, stream_on_event };

/// Whose launches a range owns: those of its thread (push and pop), of its whole process (start and end, benchmark
/// iterations and phases), or none (a mark).
enum class RangeScope : std::uint8_t { thread, process, instant };

enum class CollectiveKind : std::uint8_t {
  barrier,
  all_reduce,
  all_gather,
  reduce_scatter,
  all_to_all,
  broadcast,
  reduce,
  gather,
  scatter
};

/// The words that files and views use for an enumeration, in the order of its enumerators.
template <class Enum>
inline constexpr std::array<std::string_view, 0> kNames{};
template <>
inline constexpr auto kNames<WorkKind> = std::to_array<std::string_view>({"kernel", "copy", "memset", "graph"});
template <>
inline constexpr auto kNames<CopyKind> = std::to_array<std::string_view>({"unknown", "HtoD", "DtoH", "DtoD", "HtoH",
                                                                          "PtoP", "UVM_HtoD", "UVM_DtoH", "UVM_DtoD"});
template <>
inline constexpr auto kNames<MemoryKind> = std::to_array<std::string_view>({"unknown", "pageable", "pinned", "device",
                                                                            "array", "managed"});
template <>
inline constexpr auto kNames<WaitKind> = std::to_array<std::string_view>({"host_on_device", "host_on_stream",
                                                                          "host_on_event", "stream_on_event"});
template <>
inline constexpr auto kNames<RangeScope> = std::to_array<std::string_view>({"thread", "process", "instant"});
template <>
inline constexpr auto kNames<CollectiveKind> = std::to_array<std::string_view>({"barrier", "all_reduce", "all_gather",
                                                                                "reduce_scatter", "all_to_all",
                                                                                "broadcast", "reduce", "gather",
                                                                                "scatter"});

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return kNames<Enum>.at(static_cast<std::size_t>(value));
}

template <class Enum>
constexpr std::optional<Enum> enum_named(std::string_view name) {
  for (std::size_t i = 0; i < kNames<Enum>.size(); ++i) {
    if (kNames<Enum>[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

constexpr bool is_upload(CopyKind kind) { return kind == CopyKind::HtoD || kind == CopyKind::UVM_HtoD; }
constexpr bool is_download(CopyKind kind) { return kind == CopyKind::DtoH || kind == CopyKind::UVM_DtoH; }

}  // namespace gpuwork
