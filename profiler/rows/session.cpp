#include "profiler/rows/session.hpp"

#include <cuda_runtime_api.h>
#include <unistd.h>

#include <cstdlib>

#include "profiler/machine/nvml_facts.hpp"
#include "reports/base/error.hpp"

namespace gpuwork {

void Session::complete(SamplingTask& task, const std::string& row, TracingMode own) const {
  task.origin_unix_ns = start.unix_ns;
  if (turns && takes_turns()) {
    task.limits.in_turns = true;
    task.pass_turn = [client = *turns, row](bool wants_more) { return client.pass(row, wants_more); };
    task.times_untraced = !is_later_round();
  }
  const TracingMode mode = options.tracing.value_or(own);
  if (mode == TracingMode::concurrent) task.tracing = KernelTracing::concurrent;
  if (mode == TracingMode::serial) task.tracing = KernelTracing::serial;
}

void Session::write_gpus() {
  for (const Device& gpu : gpus) tracing.write(journal::Gpu{gpu.id, {gpu.name}, {gpu.uuid}, {gpu.compute_capability}});
}

void Session::enter_row(const std::string& row) {
  tracing.write(journal::RunningRow{{row}});
  tracing.save();
  if (options.timeout_ns) alarm((*options.timeout_ns + 999'999'999) / 1'000'000'000);
}

void Session::stop_timeout() const {
  if (options.timeout_ns) alarm(0);
}

void Session::write_row(Benchmark row) {
  Run part = document();
  for (const Index device : row.devices) {
    const std::string& uuid = gpus.at(device).uuid;
    // The link is still awake from the row's work.
    for (const auto& [key, value] : read_gpu_link(uuid)) tracing.write(journal::GpuFact{{uuid}, {key}, value});
  }
  part.benchmarks.push_back(std::move(row));
  tracing.write_document(part);
}

void Session::exit_if_cuda_is_broken() const {
  cudaGetLastError();
  if (options.supervised && cudaDeviceSynchronize() != cudaSuccess) std::exit(kExitFailed);
}

}  // namespace gpuwork
