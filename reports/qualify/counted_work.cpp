#include "reports/qualify/counted_work.hpp"

#include "reports/model/counter_names.hpp"
#include "reports/qualify/row_facts.hpp"

namespace gpuwork {

CountedWork counted_work(const std::map<std::string, double>& counters) {
  const auto sum = [&](const counter::Arithmetic& names, double per_fused) -> std::optional<double> {
    const auto add = counter_in(counters, names.add);
    const auto multiply = counter_in(counters, names.multiply);
    const auto fused = counter_in(counters, names.fused, per_fused);
    return add && multiply && fused ? std::optional(*add + *multiply + *fused) : std::nullopt;
  };
  const auto fp32 = [&](double per_fused) {
    auto total = sum(counter::kFp32, per_fused);
    if (total) *total += 2 * sum(counter::kFp32Pairs, per_fused).value_or(0);
    return total;
  };
  CountedWork work{.fp32_flops = fp32(2), .fp64_flops = sum(counter::kFp64, 2), .fp32_instructions = fp32(1)};
  double tensor = 0;
  for (const char* name : counter::tensor_operations([&](const char* each) { return counters.contains(each); }))
    tensor += counters.at(name);
  // Some other instructions register in the tensor pipe, up to 2.5% on Hopper.
  constexpr double kMostOtherPercent = 5;
  const auto pipe = counter_in(counters, counter::kTensorPercent);
  if (tensor > 0 || (pipe && *pipe < kMostOtherPercent)) work.tensor_flops = tensor;
  return work;
}

}  // namespace gpuwork
