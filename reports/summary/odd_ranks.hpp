// Finds the ranks that do the same work as the others, but more slowly.
#pragma once

#include <vector>

#include "reports/summary/rank_summary.hpp"

namespace gpuwork {

/// Of the median step: RankSummary::step_compute_ns, or the whole time.
enum class RankFigure : std::uint8_t { compute, step };
template <>
inline constexpr auto kNames<RankFigure> = std::to_array<std::string_view>({"compute", "step"});

struct OddRank {
  std::int64_t rank = 0;
  RankFigure figure = RankFigure::compute;
  double ns = 0;
  double usual_ns = 0;     ///< The median over its peers:
  std::int64_t peers = 0;  ///< the ranks that launch as many kernels in a step, itself included.
};

/// Each rank once, by falling excess.
std::vector<OddRank> find_odd_ranks(const std::vector<RankSummary>& ranks);

/// The time of its median step, as it was traced.
std::optional<double> step_ns_of(const RankSummary& rank);

}  // namespace gpuwork
