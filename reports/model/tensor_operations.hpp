// The counters of the tensor cores' floating-point operations. Chips divide them differently, and they overlap.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace gpuwork::counter {
namespace tensor {

/// A format of the operands, and that of the sums. FP4 has instructions of its own, beside those that it shares.
enum Kind : std::uint16_t {
  kFp64 = 1 << 0,
  kTf32 = 1 << 1,
  kBf16 = 1 << 2,
  kFp16To16 = 1 << 3,
  kFp16To32 = 1 << 4,
  kFp8To16 = 1 << 5,
  kFp8To32 = 1 << 6,
  kFp4Or6To16 = 1 << 7,
  kFp4Or6To32 = 1 << 8,
  kFp4 = 1 << 9,
};

struct Operations {
  const char* name;
  int kinds;
};

/// A sum comes before its parts. Each is itself a sum over instructions, and over dense and sparse products.
inline constexpr auto kOperations = std::to_array<Operations>({
    {"sm__ops_path_tensor_src_fp16_bf16_tf32_dst_fp32.sum", kFp16To32 | kBf16 | kTf32},
    {"sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp16.sum", kFp4Or6To16 | kFp8To16},
    {"sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp32.sum", kFp4Or6To32 | kFp8To32},
    {"sm__ops_path_tensor_src_fp16.sum", kFp16To16 | kFp16To32},
    {"sm__ops_path_tensor_src_fp8.sum", kFp8To16 | kFp8To32},
    {"sm__ops_path_tensor_src_fp64.sum", kFp64},
    {"sm__ops_path_tensor_src_tf32_dst_fp32.sum", kTf32},
    {"sm__ops_path_tensor_src_bf16_dst_fp32.sum", kBf16},
    {"sm__ops_path_tensor_src_fp16_dst_fp16.sum", kFp16To16},
    {"sm__ops_path_tensor_src_fp16_dst_fp32.sum", kFp16To32},
    {"sm__ops_path_tensor_src_fp8_dst_fp16.sum", kFp8To16},
    {"sm__ops_path_tensor_src_fp8_dst_fp32.sum", kFp8To32},
    {"sm__ops_path_tensor_src_fp4_fp6_dst_fp16.sum", kFp4Or6To16},
    {"sm__ops_path_tensor_src_fp4_fp6_dst_fp32.sum", kFp4Or6To32},
    {"sm__ops_path_tensor_src_fp4_dst_fp32.sum", kFp4},
});

}  // namespace tensor

/// Of the counters that `is_there` accepts, those that count no operation twice.
std::vector<const char*> tensor_operations(auto&& is_there) {
  std::vector<const char*> names;
  int covered = 0;
  for (const auto& [name, kinds] : tensor::kOperations) {
    if ((kinds & covered) != 0 || !is_there(name)) continue;
    covered |= kinds;
    names.push_back(name);
  }
  return names;
}

}  // namespace gpuwork::counter
