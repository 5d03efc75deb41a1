#include "reports/model/live_samples.hpp"

#include <algorithm>
#include <cmath>

namespace gpuwork {
namespace live {
namespace {

constexpr double kMillion = 1e6;

}  // namespace

double amount_of(Counter counter, std::int64_t value, Ns duration_ns) {
  const auto known = static_cast<double>(std::max<std::int64_t>(value, 0));
  return is_share(counter) ? known * static_cast<double>(duration_ns) / kMillion : known;
}

std::int64_t value_of(Counter counter, double amount, Ns duration_ns) {
  constexpr double kMostBytes = 0x1p53;
  if (!(amount > 0) || duration_ns <= 0) return 0;
  if (!is_share(counter)) return std::llround(std::min(amount, kMostBytes));
  return std::llround(std::clamp(amount * kMillion / static_cast<double>(duration_ns), 1.0, kMillion));
}

bool is_quiet(const Values& values, Ns duration_ns) {
  constexpr double kMemoryBytesPerNs = 2, kLinkBytesPerNs = 0.2;
  const auto below = [&](Counter counter, double rate) {
    return static_cast<double>(values[counter]) <= rate * static_cast<double>(duration_ns);
  };
  return values[sm_active] == 0 && below(dram_read, kMemoryBytesPerNs) && below(dram_write, kMemoryBytesPerNs) &&
         below(pcie_in, kLinkBytesPerNs) && below(pcie_out, kLinkBytesPerNs);
}

}  // namespace live

Index LiveSamples::add(const Row& row) {
  start_ns.push_back(row.start_ns);
  duration_ns.push_back(row.duration_ns);
  device.push_back(row.device);
  for (const live::Counter counter : live::kCounters) values[counter].push_back(row.values[counter]);
  filtered_ns.push_back(0);
  return static_cast<Index>(size() - 1);
}

bool LiveSamples::is_quiet(std::size_t row) const {
  live::Values of_row{};
  for (const live::Counter counter : live::kCounters) of_row[counter] = values[counter][row];
  return live::is_quiet(of_row, duration_ns[row]);
}

std::vector<std::vector<Index>> LiveSamples::by_device(std::size_t devices) const {
  std::vector<std::vector<Index>> rows(devices);
  for (Index row = 0; row < std::ssize(*this); ++row) {
    std::vector<Index>& own = rows[device[row]];
    if (duration_ns[row] > 0 && (own.empty() || start_ns[row] >= time(own.back()).end)) own.push_back(row);
  }
  return rows;
}

}  // namespace gpuwork
