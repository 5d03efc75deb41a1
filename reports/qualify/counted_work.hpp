// The floating-point operations that a kernel's counters hold.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace gpuwork {

/// Of one launch. A fused multiply-add is two operations, and what was not counted is none.
struct CountedWork {
  std::optional<double> fp32_flops, fp64_flops, fp32_instructions;
  /// None also where the tensor cores worked, but on a format whose operations were not counted.
  std::optional<double> tensor_flops;
};

CountedWork counted_work(const std::map<std::string, double>& counters);

}  // namespace gpuwork
