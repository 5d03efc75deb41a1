// Some elements of the product of the two random matrices, worked out on the host.
#pragma once

#include <span>
#include <vector>

#include "workloads/tensor/formats.hpp"

namespace gpuwork::workloads {

inline RandomWords matrix_a(const TensorFormat& format) { return format.operand.random(1); }
inline RandomWords matrix_b(const TensorFormat& format) { return format.operand.random(2); }

struct Spot {
  std::int64_t row = 0;
  double value = 0, tolerance = 0;
};

struct SpotColumn {
  std::int64_t column = 0;
  std::vector<Spot> spots;
};

/// Where 16 rows cross 16 columns, spread over the whole result.
std::vector<SpotColumn> expected_spots(const TensorFormat& format, std::int64_t side);

/// `words` are the result's column. Throws WrongResult with the first wrong element.
void check_spots(const TensorFormat& format, const SpotColumn& expected, std::span<const std::uint64_t> words);

}  // namespace gpuwork::workloads
