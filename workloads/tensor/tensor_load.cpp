#include "workloads/tensor/tensor_load.hpp"

#include <cstdlib>

#include "workloads/support/loads.hpp"
#include "workloads/tensor/word_kernels.hpp"

namespace gpuwork::workloads {
namespace {

/// Each byte is 1 in E4M3. With equal scales their order in memory does not matter.
constexpr RandomWords kUnitScales{.fixed = 0x3838'3838'3838'3838};

TensorFormat offered(const TensorFormat& format) {
  const std::string name(format.name);
  if (current_capability() < format.least_capability) {
    throw NotOffered(name + " needs a GPU of compute capability " + std::to_string(format.least_capability / 10) + "." +
                     std::to_string(format.least_capability % 10));
  }
  const char* tf32 = std::getenv("NVIDIA_TF32_OVERRIDE");
  if (format.compute == lt::Compute::tf32 && tf32 != nullptr && std::string_view(tf32) == "0")
    throw NotOffered("NVIDIA_TF32_OVERRIDE=0 turns tf32 off");
  if (cublaslt().GetVersion() < format.least_version)
    throw NotOffered("cuBLASLt " + std::to_string(cublaslt().GetVersion()) + " is too old for " + name);
  return format;
}

std::int64_t checked_side(std::int64_t side) {
  if (side % kTensorSideStep == 0) return side;
  throw std::invalid_argument("side must be a multiple of " + std::to_string(kTensorSideStep));
}

}  // namespace

int current_capability() {
  return static_cast<int>(10 * current_gpu_attribute(cudaDevAttrComputeCapabilityMajor) +
                          current_gpu_attribute(cudaDevAttrComputeCapabilityMinor));
}

TensorLoad::TensorLoad(const TensorFormat& format, std::int64_t side)
    : format_(offered(format)), side_(checked_side(side)) {
  launch_fill_random(nullptr, kUnitScales, scales_.data(), scale_words());
  launch_fill_random(nullptr, matrix_a(format), a_.data(), matrix_words(format.operand));
  launch_fill_random(nullptr, matrix_b(format), b_.data(), matrix_words(format.operand));
  spots_ = expected_spots(format, side);
  GPUWORK_CUDA(cudaDeviceSynchronize());
}

bool TensorLoad::check(cudaStream_t stream) const {
  std::vector<std::uint64_t> words(side_ / format_.result.per_word());
  for (const SpotColumn& expected : spots_) {
    GPUWORK_CUDA(cudaMemcpyAsync(words.data(), result_.data() + expected.column * std::ssize(words),
                                 std::span(words).size_bytes(), cudaMemcpyDeviceToHost, stream));
    GPUWORK_CUDA(cudaStreamSynchronize(stream));
    check_spots(format_, expected, words);
  }
  return true;
}

void TensorLoad::add_checksum(cudaStream_t stream, std::uint64_t* sum) const {
  launch_add_words(stream, result_.data(), matrix_words(format_.result), sum);
}

}  // namespace gpuwork::workloads
