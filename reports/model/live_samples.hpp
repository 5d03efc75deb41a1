// The timeline's table of live counters: what a whole GPU did in each short stretch of time.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "reports/model/intervals.hpp"
#include "reports/model/types.hpp"

namespace gpuwork {

namespace live {

/// Positions in `Values`, which the journal stores.
enum Counter : std::uint8_t { dram_read, dram_write, sm_active, tensor_active, pcie_in, pcie_out };
inline constexpr std::array kCounters{dram_read, dram_write, sm_active, tensor_active, pcie_in, pcie_out};
inline constexpr std::array kColumns{"dram_read_bytes",   "dram_write_bytes", "sm_active_ppm",
                                     "tensor_active_ppm", "pcie_in_bytes",    "pcie_out_bytes"};

template <class Value>
using ByCounter = std::array<Value, kCounters.size()>;
/// Bytes, or for a share the millionths of the sample's time. What the GPU does not count is kNone.
using Values = ByCounter<std::int64_t>;

constexpr bool is_share(Counter counter) { return counter == sm_active || counter == tensor_active; }

/// An amount can be added up: it is bytes, or the nanoseconds for which all of the GPU's units would have been active.
double amount_of(Counter counter, std::int64_t value, Ns duration_ns);
/// A share that is above 0 stays so.
std::int64_t value_of(Counter counter, double amount, Ns duration_ns);

/// No SM was active, and no more bytes moved than a display or the sampling itself moves.
bool is_quiet(const Values& values, Ns duration_ns);

}  // namespace live

/// Neighbouring samples of a quiet GPU are one row.
struct LiveSamples {
  std::vector<Ns> start_ns, duration_ns;
  std::vector<Index> device;
  live::ByCounter<std::vector<std::int64_t>> values;
  /// The time of the work that a filter has taken out of the sample, along with its part of the values.
  std::vector<Ns> filtered_ns;

  static void columns(auto& table, auto&& visit) {
    visit("start_ns", table.start_ns);
    visit("duration_ns", table.duration_ns);
    visit("device", table.device);
    for (const live::Counter counter : live::kCounters) visit(live::kColumns[counter], table.values[counter]);
    visit("filtered_ns", table.filtered_ns);
  }
  struct Row {
    Ns start_ns = 0, duration_ns = 0;
    Index device = kNone;
    live::Values values{};
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return start_ns.size(); }
  [[nodiscard]] Interval time(std::size_t row) const { return {start_ns[row], start_ns[row] + duration_ns[row]}; }
  [[nodiscard]] bool is_quiet(std::size_t row) const;
  [[nodiscard]] double amount(live::Counter counter, std::size_t row) const {
    return live::amount_of(counter, values[counter][row], duration_ns[row]);
  }
  /// For each of `devices` GPUs, its rows in order. Ranks that share a GPU may each have sampled it, so a row that
  /// overlaps an earlier one is left out.
  [[nodiscard]] std::vector<std::vector<Index>> by_device(std::size_t devices) const;
  bool operator==(const LiveSamples&) const = default;
};

}  // namespace gpuwork
