#include "reports/model/live_join.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "reports/model/table.hpp"
#include "reports/model/work_kind.hpp"

namespace gpuwork {
namespace {

using RowsByDevice = std::vector<std::vector<Index>>;

double piece_ns(const LivePiece& piece) { return static_cast<double>(piece.ns); }

/// Empty if so many operations overlap that the pieces would not fit in memory.
std::vector<LivePiece> cut_into_pieces(const Timeline& timeline, const RowsByDevice& rows) {
  const LiveSamples& samples = timeline.live_samples;
  const std::size_t most = 2 * timeline.operations.size() + 32 * samples.size();
  std::vector<LivePiece> pieces;
  for (Index operation = 0; operation < std::ssize(timeline.operations); ++operation) {
    const Interval time = timeline.operations.time(operation);
    if (time.length() == 0) continue;
    const std::vector<Index>& own = rows[timeline.stream_of(operation).device];
    auto row = std::ranges::partition_point(own, [&](Index each) { return samples.time(each).end <= time.start; });
    for (; row != own.end() && samples.start_ns[*row] < time.end; ++row) {
      pieces.push_back({operation, *row, common_part(time, samples.time(*row)).length()});
    }
    if (pieces.size() > most) return {};
  }
  return pieces;
}

/// A kernel keeps at least one SM active, so a sample without any is of another GPU or of another time.
void drop_contradicted_samples(const Timeline& timeline, std::vector<LivePiece>& pieces) {
  constexpr Ns kBeyondDoubtNs = 1'000'000;
  const LiveSamples& samples = timeline.live_samples;
  std::vector<Coverage> kernels(samples.size());
  for (const LivePiece& piece : pieces) {
    if (timeline.work_of(piece.operation).kind != WorkKind::kernel) continue;
    kernels[piece.sample].add(common_part(timeline.operations.time(piece.operation), samples.time(piece.sample)));
  }
  std::erase_if(pieces, [&](const LivePiece& piece) {
    return samples.values[live::sm_active][piece.sample] == 0 &&
           kernels[piece.sample].total >= std::min(samples.duration_ns[piece.sample], kBeyondDoubtNs);
  });
}

/// What there is to divide in each sample.
std::vector<double> amounts_of_work(const LiveSamples& samples, const RowsByDevice& rows,
                                    const std::vector<LivePiece>& pieces, live::Counter counter) {
  std::vector<double> busy_ns(samples.size()), amounts(samples.size());
  for (const LivePiece& piece : pieces) busy_ns[piece.sample] += piece_ns(piece);
  for (const std::vector<Index>& own : rows) {
    double quiet_amount = 0, quiet_ns = 0;
    for (const Index row : own) {
      if (!samples.is_quiet(row)) continue;
      quiet_amount += samples.amount(counter, row);
      quiet_ns += static_cast<double>(samples.duration_ns[row]);
    }
    for (const Index row : own) {
      const double all = samples.amount(counter, row), ns = static_cast<double>(samples.duration_ns[row]);
      amounts[row] = samples.is_quiet(row) ? all * std::min(busy_ns[row] / ns, 1.0)
                                           : std::max(all - quiet_amount * ns / std::max(quiet_ns, 1.0), 0.0);
    }
  }
  return amounts;
}

bool copy_adds_to(const Work& work, Index device, live::Counter counter) {
  if (is_upload(work.copy)) return counter == live::dram_write || counter == live::pcie_in;
  if (is_download(work.copy)) return counter == live::dram_read || counter == live::pcie_out;
  // A peer copy may go over NVLink, so only its memory traffic is certain.
  return counter == live::dram_read ? work.source_device == device
                                    : counter == live::dram_write && work.destination_device == device;
}

void give_copies_their_bytes(const Timeline& timeline, live::Counter counter, std::vector<double>& left,
                             std::vector<LivePiece>& pieces) {
  const Operations& operations = timeline.operations;
  for (LivePiece& piece : pieces) {
    const Index row = piece.operation;
    const Work& work = timeline.work_of(row);
    if (runs_on_chip(work) || operations.bytes[row] <= 0) continue;
    if (!copy_adds_to(work, timeline.stream_of(row).device, counter)) continue;
    const double rate = static_cast<double>(operations.bytes[row]) / static_cast<double>(operations.duration_ns[row]);
    piece.amounts[counter] = std::min(rate * piece_ns(piece), left[piece.sample]);
    left[piece.sample] -= piece.amounts[counter];
  }
}

bool may_cause(const Work& work, live::Counter counter) {
  if (counter == live::tensor_active) return is_compute(work);
  return counter == live::pcie_in || counter == live::pcie_out || runs_on_chip(work);
}

/// In amounts for each nanosecond.
double highest_rate(const Device& device, live::Counter counter) {
  constexpr double kUnlimited = 1e18;
  if (live::is_share(counter)) return 1;
  const auto memory = device.find(attribute::kMemoryBytesPerSecond).value_or(0);
  const bool of_memory = counter == live::dram_read || counter == live::dram_write;
  return of_memory && memory > 0 ? static_cast<double>(memory) / 1e9 : kUnlimited;
}

/// Expectation maximisation: divides the samples by the rates, takes new rates from what each Work got, and so on.
void divide_by_rates(const Run& run, live::Counter counter, const std::vector<double>& left,
                     std::vector<LivePiece>& pieces) {
  constexpr double kLowestRate = 1e-12;
  struct Rate {
    double highest = 0, now = 1, ns = 0, got = 0;
  };
  struct Taker {
    LivePiece* piece;
    Rate* rate;
    Index sample;
    float ns;
  };
  const Timeline& timeline = run.timeline;
  std::map<std::pair<Index, Index>, Rate> rates;
  std::vector<Taker> takers;
  for (LivePiece& piece : pieces) {
    if (!may_cause(timeline.work_of(piece.operation), counter)) continue;
    const Index device = timeline.stream_of(piece.operation).device;
    const auto [entry, is_new] = rates.try_emplace({device, timeline.operations.work[piece.operation]});
    if (is_new) entry->second.highest = highest_rate(run.devices[device], counter);
    entry->second.ns += piece_ns(piece);
    if (left[piece.sample] > 0) takers.push_back({&piece, &entry->second, piece.sample, static_cast<float>(piece.ns)});
  }
  std::vector<double> expected(left.size());
  const auto divide = [&](const auto& give) {
    std::ranges::fill(expected, 0);
    for (const Taker& taker : takers) expected[taker.sample] += taker.rate->now * taker.ns;
    for (const Taker& taker : takers)
      give(taker, left[taker.sample] * taker.rate->now * taker.ns / expected[taker.sample]);
  };
  // A large run gets fewer rounds, so that reading it stays quick.
  const std::size_t rounds = std::clamp<std::size_t>(50'000'000 / (takers.size() + left.size()), 20, 200);
  for (std::size_t round = 0; round < rounds; ++round) {
    divide([](const Taker& taker, double amount) { taker.rate->got += amount; });
    for (auto& [key, rate] : rates) {
      rate.now = std::max(std::min(std::exchange(rate.got, 0) / rate.ns, rate.highest), kLowestRate);
    }
  }
  divide([&](const Taker& taker, double amount) { taker.piece->amounts[counter] += amount; });
}

}  // namespace

bool runs_on_chip(const Work& work) { return work.kind != WorkKind::copy || work.copy == CopyKind::DtoD; }

LiveJoin::LiveJoin(const Run& run) : first_(run.timeline.operations.size() + 1), counts_(run.devices.size()) {
  const Timeline& timeline = run.timeline;
  const LiveSamples& samples = timeline.live_samples;
  if (samples.size() == 0) return;
  RowsByDevice rows = samples.by_device(run.devices.size());
  for (std::size_t device = 0; device < rows.size(); ++device) {
    for (const live::Counter counter : live::kCounters) {
      const auto lacks = [&](Index row) { return samples.values[counter][row] == kNone; };
      counts_[device][counter] = !std::ranges::all_of(rows[device], lacks);
      if (counts_[device][counter]) std::erase_if(rows[device], lacks);
    }
  }
  pieces_ = cut_into_pieces(timeline, rows);
  drop_contradicted_samples(timeline, pieces_);
  work_ns_.assign(samples.filtered_ns.begin(), samples.filtered_ns.end());
  for (const LivePiece& piece : pieces_) {
    ++first_[piece.operation + 1];
    if (runs_on_chip(timeline.work_of(piece.operation))) work_ns_[piece.sample] += piece_ns(piece);
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  for (const live::Counter counter : live::kCounters) {
    std::vector<double> left = amounts_of_work(samples, rows, pieces_, counter);
    give_copies_their_bytes(timeline, counter, left, pieces_);
    divide_by_rates(run, counter, left, pieces_);
  }
}

std::span<const LivePiece> LiveJoin::pieces_of(Index operation) const {
  return std::span(pieces_).subspan(first_[operation], first_[operation + 1] - first_[operation]);
}

void keep_live_samples_of(Run& run, const std::vector<bool>& kept) {
  LiveSamples& samples = run.timeline.live_samples;
  if (samples.size() == 0) return;
  const LiveJoin join(run);
  std::vector<live::ByCounter<double>> amounts(samples.size());
  std::vector<bool> has_kept(samples.size()), has_removed(samples.size());
  for (Index operation = 0; operation < std::ssize(kept); ++operation) {
    for (const LivePiece& piece : join.pieces_of(operation)) {
      (kept[operation] ? has_kept : has_removed)[piece.sample] = true;
      if (kept[operation]) {
        for (const live::Counter counter : live::kCounters) amounts[piece.sample][counter] += piece.amounts[counter];
      } else if (runs_on_chip(run.timeline.work_of(operation))) {
        samples.filtered_ns[piece.sample] += piece.ns;
      }
    }
  }
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(samples); ++row) {
    if (!has_kept[row]) continue;
    rows.push_back(row);
    for (const live::Counter counter : live::kCounters) {
      std::int64_t& value = samples.values[counter][row];
      if (has_removed[row] && value != kNone)
        value = live::value_of(counter, amounts[row][counter], samples.duration_ns[row]);
    }
  }
  select_rows(samples, rows);
}

}  // namespace gpuwork
