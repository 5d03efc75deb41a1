#include "reports/qualify/theoretical.hpp"

#include <algorithm>
#include <string_view>

#include "reports/measure/bandwidth.hpp"

namespace gpuwork {
namespace {

/// No attribute gives this. From the table of instruction throughputs in NVIDIA's programming guide.
std::optional<int> fp32_lanes_per_sm(std::string_view compute_capability) {
  for (const std::string_view known : {"6.0", "7.0", "7.2", "7.5", "8.0"}) {
    if (known == compute_capability) return 64;
  }
  for (const std::string_view known :
       {"6.1", "8.6", "8.7", "8.9", "9.0", "10.0", "10.1", "10.3", "11.0", "12.0", "12.1"}) {
    if (known == compute_capability) return 128;
  }
  return std::nullopt;
}

/// A multiprocessor's operations in a cycle, from NVIDIA's white papers. The compute capability alone does not settle
/// them: the H20 has that of the H100, and far slower tensor cores.
std::map<std::string, double> tensor_flops_per_cycle(const Device& device) {
  const auto is = [&](std::string_view capability, std::initializer_list<std::string_view> models) {
    return device.compute_capability == capability &&
           std::ranges::any_of(models, [&](auto model) { return device.name.find(model) != std::string::npos; });
  };
  if (is("8.0", {"A100", "A800"})) return {{"tf32", 1024}, {"fp16", 2048}, {"bf16", 2048}, {"int8", 4096}};
  if (is("9.0", {"H100", "H200", "H800"}))
    return {{"tf32", 2048}, {"fp16", 4096}, {"bf16", 4096}, {"fp8", 8192}, {"int8", 8192}};
  return {};
}

std::optional<double> full_link_bytes_per_second(Device device) {
  if (const auto width = device.find(attribute::kPcieMaxWidth)) device.attributes[attribute::kPcieWidth] = *width;
  return pcie_bytes_per_second(device);
}

}  // namespace

Ceilings theoretical_ceilings(const Device& device) {
  const auto number = [&](const char* key) { return static_cast<double>(device.find(key).value_or(0)); };
  const auto if_known = [](double value) { return value > 0 ? std::optional(value) : std::nullopt; };
  const double sm_cycles = 1e3 * number(attribute::kSmClockKhz) * number(attribute::kSmCount);
  auto tensor = sm_cycles > 0 ? tensor_flops_per_cycle(device) : std::map<std::string, double>{};
  for (auto& [format, flops] : tensor) flops *= sm_cycles;
  const double fp32 = 2 * sm_cycles * fp32_lanes_per_sm(device.compute_capability).value_or(0);
  const double ratio = number(attribute::kFp32PerFp64);
  return {.memory_bytes_per_second = if_known(number(attribute::kMemoryBytesPerSecond)),
          .fp32_flops_per_second = if_known(fp32),
          .fp64_flops_per_second = if_known(ratio > 0 ? fp32 / ratio : 0),
          .link_bytes_per_second = full_link_bytes_per_second(device),
          .tensor_flops_per_second = std::move(tensor)};
}

}  // namespace gpuwork
