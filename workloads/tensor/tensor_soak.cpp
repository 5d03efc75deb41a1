#include "workloads/tensor/tensor_soak.hpp"

#include "workloads/support/streams.hpp"

namespace gpuwork::workloads {
namespace {

const TensorFormat& soak_format() {
  const TensorFormat& usual = tensor_format("bf16");
  return current_capability() >= usual.least_capability ? usual : tensor_format("fp16");
}

}  // namespace

TensorRound::TensorRound() : load_(soak_format(), kTensorSide) {
  clear(nullptr);
  load_.run(nullptr);
  load_.add_checksum(nullptr, sums_.device.data());
  first_sum_ = checksums(nullptr).front();
}

double TensorRound::run(cudaStream_t stream) const {
  clear(stream);
  for (int i = 0; i < kProducts; ++i) {
    GPUWORK_CUDA(cudaEventRecord(timers_[i].start.get(), stream));
    load_.run(stream);
    GPUWORK_CUDA(cudaEventRecord(timers_[i].stop.get(), stream));
    load_.add_checksum(stream, sums_.device.data() + i);
  }
  GPUWORK_CUDA(cudaStreamSynchronize(stream));
  double ns = 0;
  for (const Timer& timer : timers_) ns += elapsed_ns(timer.start, timer.stop);
  return kProducts * static_cast<double>(load_.flops()) / ns * 1e9;
}

void TensorRound::check(cudaStream_t stream) const {
  check_values("checksum", checksums(stream), [&](std::int64_t) { return first_sum_; });
  static_cast<void>(load_.check(stream));
}

void TensorRound::clear(cudaStream_t stream) const {
  load_.poison(stream);
  GPUWORK_CUDA(cudaMemsetAsync(sums_.device.data(), 0, sums_.host.values().size_bytes(), stream));
}

std::span<std::uint64_t> TensorRound::checksums(cudaStream_t stream) const {
  sums_.download({0, kProducts}, stream);
  GPUWORK_CUDA(cudaStreamSynchronize(stream));
  return sums_.host.values();
}

}  // namespace gpuwork::workloads
