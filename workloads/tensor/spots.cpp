#include "workloads/tensor/spots.hpp"

#include <gpuwork/measure.hpp>
#include <numeric>
#include <sstream>

namespace gpuwork::workloads {
namespace {

constexpr int kSpotLines = 16;

/// One in each of kSpotLines equal bands.
std::int64_t spot_line(int band, std::int64_t side, std::uint64_t seed) {
  const std::int64_t width = side / kSpotLines;
  return band * width + static_cast<std::int64_t>(RandomWords{seed, 0xffff'ffff}(band)) % width;
}

std::vector<double> matrix_line(const Encoding& encoding, RandomWords words, std::int64_t side, std::int64_t first,
                                std::int64_t stride) {
  std::vector<double> values(side);
  for (std::int64_t k = 0; k < side; ++k) {
    const std::int64_t i = first + k * stride;
    values[k] = encoding.value(words(i / encoding.per_word()), i);
  }
  return values;
}

/// The result is rounded once. Each step before that cuts off a little of the sum so far, which on its way is about as
/// large as a typical result, however small this one is.
double spot_tolerance(const TensorFormat& format, std::int64_t terms, double value, double typical) {
  if (format.is_integer()) return 0;
  const double per_term = format.fast_accumulation ? 0x1p-16 : 0x1p-20;
  return std::ldexp(std::abs(value), -format.result.fraction_bits()) +
         per_term * static_cast<double>(std::max<std::int64_t>(terms, 2048)) * (std::abs(value) + typical);
}

}  // namespace

std::vector<SpotColumn> expected_spots(const TensorFormat& format, std::int64_t side) {
  std::vector<SpotColumn> columns(kSpotLines);
  std::vector<std::vector<double>> of_b(kSpotLines);
  for (int band = 0; band < kSpotLines; ++band) {
    columns[band].column = spot_line(band, side, 3);
    of_b[band] = matrix_line(format.operand, matrix_b(format), side, columns[band].column * side, 1);
  }
  for (int band = 0; band < kSpotLines; ++band) {
    const std::int64_t row = spot_line(band, side, 4);
    const std::vector<double> of_a = format.transposed
                                         ? matrix_line(format.operand, matrix_a(format), side, row * side, 1)
                                         : matrix_line(format.operand, matrix_a(format), side, row, side);
    // Both matrices have one distribution, so this is the root of the sum of the terms' squares.
    const double typical =
        std::transform_reduce(of_a.begin(), of_a.end(), of_a.begin(), 0.0) / std::sqrt(static_cast<double>(side));
    for (int i = 0; i < kSpotLines; ++i) {
      const double value = std::transform_reduce(of_a.begin(), of_a.end(), of_b[i].begin(), 0.0);
      columns[i].spots.push_back({row, value, spot_tolerance(format, side, value, typical)});
    }
  }
  return columns;
}

void check_spots(const TensorFormat& format, const SpotColumn& expected, std::span<const std::uint64_t> words) {
  for (const auto& [row, value, tolerance] : expected.spots) {
    const double found = format.result.value(words[row / format.result.per_word()], row);
    if (std::abs(found - value) <= tolerance) continue;
    std::ostringstream message;
    message.precision(10);
    message << "product[" << row << ", " << expected.column << "] is " << found << ", not within " << tolerance
            << " of " << value;
    throw WrongResult(message.str());
  }
}

}  // namespace gpuwork::workloads
