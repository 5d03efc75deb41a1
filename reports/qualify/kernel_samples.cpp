#include "reports/qualify/kernel_samples.hpp"

#include <algorithm>

namespace gpuwork {

std::string LineSamples::stall() const {
  const auto most = std::ranges::max_element(stalls, {}, [](const auto& each) { return each.second; });
  return most == stalls.end() ? "" : most->first;
}

std::vector<KernelSamples> samples_by_kernel(const std::vector<SourceLine>& lines) {
  std::vector<KernelSamples> kernels;
  std::map<std::string_view, std::size_t> positions;
  for (const SourceLine& line : lines) {
    const auto [position, is_new] = positions.try_emplace(line.kernel, kernels.size());
    KernelSamples& kernel = is_new ? kernels.emplace_back(KernelSamples{line.kernel}) : kernels[position->second];
    if (kernel.modules.insert(line.module).second) kernel.samples += static_cast<double>(line.samples) / line.share;
    if (line.where.line.value_or(0) == 0) continue;
    LineSamples& sum = kernel.lines[line.where];
    sum.samples += static_cast<double>(line.samples);
    for (const auto& [reason, samples] : line.stalls) sum.stalls[reason] += static_cast<double>(samples);
  }
  std::erase_if(kernels, [](const KernelSamples& kernel) { return kernel.lines.empty(); });
  return kernels;
}

}  // namespace gpuwork
