// One entry of a Kineto trace's "traceEvents", with the fields that gpuwork uses.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "reports/formats/json/stream.hpp"
#include "reports/model/types.hpp"

namespace gpuwork {

enum class KinetoCategory : std::uint8_t {
  unknown,
  ignored,  ///< Kineto's own, but neither work nor a range of the host.
  span,     ///< The time in which the profiler ran.
  kernel,
  copy,
  memset,
  call,
  sync,
  overhead,
  annotation,
  torch_operator,
  python,
};

/// What PyTorch notes of a collective, on its operator `record_param_comms` and again on its kernel.
struct KinetoCollective {
  std::string name, type, group, members;
  std::optional<std::int64_t> elements_in, elements_out, ranks, sequence;
};

struct KinetoArguments {
  using Number = std::optional<std::int64_t>;
  Number device, context, stream, correlation, bytes, from_device, to_device;
  Number registers, shared_bytes, event_stream, event_correlation, external_id;
  std::optional<std::array<std::int64_t, 3>> grid, block;
  std::string name;
  std::optional<KinetoCollective> collective;
};

struct KinetoEvent {
  char phase = 0;
  KinetoCategory category = KinetoCategory::unknown;
  std::string name;
  std::optional<std::int64_t> pid, tid;  ///< Of a string such as "stream 7", the number in it.
  std::optional<Ns> start_ns, duration_ns;
  KinetoArguments arguments;
};

void read_kineto_event_member(const JsonToken& member, KinetoEvent& event);

/// A whole number, also one inside a string. Anything else is none: the same key has other types on other platforms.
std::optional<std::int64_t> kineto_number(const JsonToken& token);

/// Decimal microseconds such as "1712195495505583.123" or "1.5e3", exactly, to the nearest nanosecond.
/// None if it is no number or beyond kLatestTraceNs.
std::optional<Ns> exact_microseconds(std::string_view text);

}  // namespace gpuwork
