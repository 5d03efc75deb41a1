// What a GPU could deliver at best, from its own attributes. What they do not settle is left out, never guessed.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "reports/model/machine.hpp"

namespace gpuwork {

struct Ceilings {
  std::optional<double> memory_bytes_per_second;
  std::optional<double> fp32_flops_per_second, fp64_flops_per_second;  ///< A fused multiply-add counts as two.
  std::optional<double> link_bytes_per_second;                         ///< To the host, each way.
  std::map<std::string, double> tensor_flops_per_second;               ///< Of dense products, by format: "bf16".
};

/// The link's is that of its slot at full width, so that a narrowed link falls short of it.
Ceilings theoretical_ceilings(const Device& device);

}  // namespace gpuwork
