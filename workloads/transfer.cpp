// One copy: up or down with each kind of host memory, or within the GPU.
#include "workloads/support/copies.hpp"

namespace gpuwork::workloads {
namespace {

HostMemory host_memory_named(const std::string& name) {
  if (name == "pageable") return HostMemory::pageable;
  return name == "pinned" ? HostMemory::pinned : HostMemory::registered;
}

template <class Copy>
void measure_copy(benchmark::State& state, const Copy& copy) {
  copy.fill();
  measure_load(state, copy);
}

void host_transfer(benchmark::State& state) {
  measure_copy(state, allocate<HostCopy>(param(state, "bytes"), host_memory_named(choice(state, "memory")),
                                         choice(state, "direction") == "upload"));
}

void device_transfer(benchmark::State& state) { measure_copy(state, allocate<DeviceCopy>(param(state, "bytes"))); }

void transfer_sizes(Builder* rows) {
  rows->Name("transfer")->Param("bytes", {4 * kKi, 256 * kKi, 16 * kMi, 256 * kMi});
}

GPUWORK_BENCHMARK(host_transfer)
    ->Choice("direction", {"upload", "download"})
    ->Choice("memory", {"pageable", "pinned", "registered"})
    ->Apply(transfer_sizes)
    ->Needs(bytes_per("bytes", 1, 1));
GPUWORK_BENCHMARK(device_transfer)
    ->Choice("direction", {"device"})
    ->Apply(transfer_sizes)
    ->Needs(bytes_per("bytes", 2, 0));

}  // namespace
}  // namespace gpuwork::workloads
