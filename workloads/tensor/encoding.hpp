// How numbers lie in memory, and random matrices as functions of the index, the same on the GPU and on the host.
#pragma once

#include <cuda_runtime_api.h>
#include <library_types.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gpuwork::workloads {

/// Words in which the bits of `varied` are random, and the others are those of `fixed`.
struct RandomWords {
  std::uint64_t seed = 0, varied = 0, fixed = 0;

  /// SplitMix64: Steele, Lea and Flood (2014).
  __host__ __device__ std::uint64_t operator()(std::int64_t i) const {
    std::uint64_t word = ((seed << 48) + static_cast<std::uint64_t>(i) + 1) * 0x9e3779b97f4a7c15U;
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9U;
    word = (word ^ (word >> 27)) * 0x94d049bb133111ebU;
    return ((word ^ (word >> 31)) & varied) | fixed;
  }
};

/// A sign, an exponent and a fraction, packed into words from the lowest bit on.
struct Encoding {
  cudaDataType type;
  int bits;
  int exponent_bits;     ///< 0 for an integer.
  int ignored_bits = 0;  ///< The lowest of the fraction, which the tensor cores do not read.

  [[nodiscard]] constexpr int per_word() const { return 64 / bits; }
  [[nodiscard]] constexpr int fraction_bits() const { return bits - 1 - exponent_bits; }
  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }

  /// Element `i` of an array, from the word that holds it. Infinity and NaN come out as numbers beyond the range.
  [[nodiscard]] double value(std::uint64_t word, std::int64_t i) const {
    const auto top = static_cast<std::int64_t>(word << (64 - bits * (i % per_word() + 1)));
    const std::int64_t code = top >> (64 - bits);
    if (exponent_bits == 0) return static_cast<double>(code);
    const std::int64_t one = std::int64_t{1} << fraction_bits();
    const auto exponent = static_cast<int>(code >> fraction_bits()) & ((1 << exponent_bits) - 1);
    const auto digits = static_cast<double>((code & (one - 1)) + (exponent > 0 ? one : 0));
    return std::ldexp(code < 0 ? -digits : digits, std::max(exponent, 1) - bias() - fraction_bits());
  }

  /// Any integers, or floats with any sign and fraction and one of four exponents near 0. Fewer changing bits would
  /// draw less power than real data does, and so give too high a rate.
  [[nodiscard]] constexpr RandomWords random(std::uint64_t seed) const {
    if (exponent_bits == 0) return {seed, ~std::uint64_t{0}, 0};
    constexpr std::uint64_t kOne = 1;
    const std::uint64_t varied = (kOne << (bits - 1)) + (kOne << (fraction_bits() + 2)) - (kOne << ignored_bits);
    const auto fixed = static_cast<std::uint64_t>(bias() & ~3) << fraction_bits();
    const std::uint64_t in_each = ~std::uint64_t{0} / ((kOne << bits) - 1);
    return {seed, varied * in_each, fixed * in_each};
  }
};

inline constexpr Encoding kFp32{CUDA_R_32F, 32, 8};
inline constexpr Encoding kTf32{CUDA_R_32F, 32, 8, 13};
inline constexpr Encoding kFp16{CUDA_R_16F, 16, 5};
inline constexpr Encoding kBf16{CUDA_R_16BF, 16, 8};
inline constexpr Encoding kE4m3{CUDA_R_8F_E4M3, 8, 4};
inline constexpr Encoding kE2m1{CUDA_R_4F_E2M1, 4, 2};
inline constexpr Encoding kInt8{CUDA_R_8I, 8, 0};
inline constexpr Encoding kInt32{CUDA_R_32I, 32, 0};

}  // namespace gpuwork::workloads
