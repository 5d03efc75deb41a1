#include "reports/summary/odd_ranks.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/base/lists.hpp"

namespace gpuwork {
namespace {

constexpr std::size_t kLeastPeers = 4;
constexpr std::int64_t kLeastSteps = 5;
/// An odd figure is above the usual one by this share of it, by this share of a step,
constexpr double kLeastExcess = 0.1, kLeastShareOfStep = 0.02;
/// and by this many times the peers' median deviation.
constexpr double kLeastDeviations = 8;
/// If more of the peers stand out, they are a kind of their own.
constexpr double kMostOddShare = 0.25;

struct Peer {
  std::int64_t rank = 0;
  double compute_ns = 0;
  StepFigure step_ns;
};

void add_odd(const std::vector<Peer>& peers, RankFigure figure, std::vector<OddRank>& odd) {
  const auto value = [&](const Peer& peer) {
    return figure == RankFigure::compute ? peer.compute_ns : peer.step_ns.median;
  };
  const auto median = [&](const auto& of) { return median_of(transformed(peers, of)); };
  const double usual = median(value);
  const double step = median([](const Peer& peer) { return peer.step_ns.median; });
  const double deviation = median([&](const Peer& peer) { return std::abs(value(peer) - usual); });
  // Where steps vary, so do their medians by chance.
  const double tail = median([](const Peer& peer) { return peer.step_ns.p95 - peer.step_ns.median; });
  const double bound =
      usual + std::max({kLeastExcess * usual, kLeastShareOfStep * step, kLeastDeviations * deviation, tail});
  const auto count = std::ranges::count_if(peers, [&](const Peer& peer) { return value(peer) > bound; });
  if (usual <= 0 || static_cast<double>(count) > kMostOddShare * static_cast<double>(peers.size())) return;
  for (const Peer& peer : peers) {
    if (value(peer) > bound && std::ranges::count(odd, peer.rank, &OddRank::rank) == 0)
      odd.push_back({peer.rank, figure, value(peer), usual, std::ssize(peers)});
  }
}

}  // namespace

std::optional<double> step_ns_of(const RankSummary& rank) {
  return rank.steps ? std::optional(rank.steps->metrics.at(metric::kWall).median) : std::nullopt;
}

std::vector<OddRank> find_odd_ranks(const std::vector<RankSummary>& ranks) {
  std::map<double, std::vector<Peer>> by_kernel_count;
  for (const RankSummary& rank : ranks) {
    if (!rank.complete || !rank.steps || rank.steps->count < kLeastSteps) continue;
    by_kernel_count[rank.steps->metrics.at("kernel_count").median].push_back(
        {rank.rank, rank.step_compute_ns.value_or(0), rank.steps->metrics.at(metric::kWall)});
  }
  std::vector<OddRank> odd;
  for (const auto& [count, peers] : by_kernel_count) {
    if (peers.size() < kLeastPeers) continue;
    for (const RankFigure figure : {RankFigure::compute, RankFigure::step}) add_odd(peers, figure, odd);
  }
  std::ranges::stable_sort(odd, std::greater<>(), [](const OddRank& one) { return one.ns / one.usual_ns; });
  return odd;
}

}  // namespace gpuwork
