#include "reports/model/timeline.hpp"

#include <algorithm>
#include <tuple>

#include "reports/model/table.hpp"

namespace gpuwork {
namespace {

/// Appends one value to each column, and returns the new row's position.
template <class... Columns, class... Values>
Index append_row(std::tuple<Columns&...> columns, Values... values) {
  std::apply([&](auto&... column) { (column.push_back(values), ...); }, columns);
  return static_cast<Index>(std::get<0>(columns).size() - 1);
}

}  // namespace

Index Stacks::add(const Row& row) { return append_row(std::tie(frame, parent), row.frame, row.parent); }

Index HostSamples::add(const Row& row) {
  return append_row(std::tie(start_ns, duration_ns, thread, stack), row.start_ns, row.duration_ns, row.thread,
                    row.stack);
}

Index Operations::add(const Row& row) {
  return append_row(std::tie(start_ns, duration_ns, work, stream, bytes, call, range, stack), row.start_ns,
                    row.duration_ns, row.work, row.stream, row.bytes, row.call, kNone, row.stack);
}

Index Calls::add(const Row& row) {
  return append_row(std::tie(start_ns, duration_ns, name, thread, result, stack), row.start_ns, row.duration_ns,
                    row.name, row.thread, row.result, row.stack);
}

Index Ranges::add(const Row& row) {
  return append_row(std::tie(start_ns, duration_ns, name, domain, thread, scope, parent), row.start_ns, row.duration_ns,
                    row.name, row.domain, row.thread, row.scope, kNone);
}

Index Waits::add(const Row& row) {
  return append_row(std::tie(call, kind, stream, event_stream, event_call), row.call, row.kind, row.stream,
                    row.event_stream, row.event_call);
}

Index Coefficients::add(const Row& row) { return append_row(std::tie(call, hash), row.call, row.hash); }

Index Allocations::add(const Row& row) {
  return append_row(std::tie(time_ns, bytes, released, memory, process, device, call), row.time_ns, row.bytes,
                    static_cast<std::uint8_t>(row.released), row.memory, row.process, row.device, row.call);
}

Index Overheads::add(const Row& row) {
  return append_row(std::tie(start_ns, duration_ns, name, thread), row.start_ns, row.duration_ns, row.name, row.thread);
}

Index Telemetry::add(const Row& row) {
  return append_row(
      std::tie(time_ns, device, sm_clock_mhz, memory_clock_mhz, power_mw, temperature_c, throttle_reasons), row.time_ns,
      row.device, row.sm_clock_mhz, row.memory_clock_mhz, row.power_mw, row.temperature_c, row.throttle_reasons);
}

Index Collectives::add(const Row& row) {
  return append_row(std::tie(start_ns, duration_ns, process, stream, group, members, kind, sequence, bytes, ranks),
                    row.start_ns, row.duration_ns, row.process, row.stream, row.group, row.members, row.kind,
                    row.sequence, row.bytes, row.ranks);
}

Index TraceEnds::add(const Row& row) {
  return append_row(std::tie(time_ns, process, complete), row.time_ns, row.process,
                    static_cast<std::uint8_t>(row.complete));
}

Index Timeline::kernel_of_collective(std::size_t row) const {
  const auto [first, last] = std::ranges::equal_range(operations.start_ns, collectives.start_ns[row]);
  for (auto i = first - operations.start_ns.begin(); i < last - operations.start_ns.begin(); ++i) {
    if (operations.stream[i] == collectives.stream[row]) return static_cast<Index>(i);
  }
  return kNone;
}

void Timeline::repoint_calls(const std::vector<Index>& moved_to) {
  for (auto* column : {&operations.call, &waits.call, &waits.event_call, &allocations.call, &coefficients.call}) {
    repoint(*column, moved_to);
  }
}

}  // namespace gpuwork
