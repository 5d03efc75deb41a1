// The number formats of the tensor cores, and how a product in each is asked of cuBLASLt.
#pragma once

#include <array>
#include <string_view>

#include "workloads/tensor/cublaslt.hpp"
#include "workloads/tensor/encoding.hpp"

namespace gpuwork::workloads {

struct TensorFormat {
  std::string_view name;
  int least_capability;  ///< 89 for compute capability 8.9.
  Encoding operand, result;
  lt::Compute compute = lt::Compute::fp32;
  /// A is stored row by row, like the columns of B. Formats of 8 bits and fewer need that, and TF32 is quicker so.
  /// Otherwise the product is the one that `torch.mm` asks for.
  bool transposed = true;
  bool fast_accumulation = false;  ///< The sums stay in the tensor cores, where Hopper keeps only about 14 bits.
  bool block_scaled = false;       ///< Each 16 elements have a scale in E4M3.
  std::size_t least_version = 0;   ///< Of cuBLASLt.

  [[nodiscard]] constexpr bool is_integer() const { return compute == lt::Compute::int32; }
};

inline constexpr auto kTensorFormats = std::to_array<TensorFormat>({
    {.name = "tf32", .least_capability = 80, .operand = kTf32, .result = kFp32, .compute = lt::Compute::tf32},
    {.name = "fp16", .least_capability = 70, .operand = kFp16, .result = kFp16, .transposed = false},
    {.name = "bf16", .least_capability = 80, .operand = kBf16, .result = kBf16, .transposed = false},
    {.name = "fp8", .least_capability = 89, .operand = kE4m3, .result = kBf16, .fast_accumulation = true},
    {.name = "int8", .least_capability = 75, .operand = kInt8, .result = kInt32, .compute = lt::Compute::int32},
    {.name = "fp4",
     .least_capability = 100,
     .operand = kE2m1,
     .result = kBf16,
     .block_scaled = true,
     .least_version = 120'800},
});

/// `name` must be one of the table's.
inline const TensorFormat& tensor_format(std::string_view name) {
  return *std::ranges::find(kTensorFormats, name, &TensorFormat::name);
}

/// The rows and columns of the matrices: enough that the last, partly filled wave of blocks hardly counts.
inline constexpr std::int64_t kTensorSide = 8192;
/// Block scales come in tiles of so many rows.
inline constexpr std::int64_t kTensorSideStep = 128;

}  // namespace gpuwork::workloads
