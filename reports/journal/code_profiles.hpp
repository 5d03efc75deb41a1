// Makes CodeProfiles of the values that a journal has for single instructions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "reports/journal/gpu_lines.hpp"
#include "reports/journal/records.hpp"
#include "reports/model/run.hpp"

namespace gpuwork::journal {

using LinesOfModules = std::map<std::int64_t, GpuLines>;

class InstructionSums {
 public:
  void add(const InstructionValue& record);
  [[nodiscard]] std::vector<CodeProfile> profiles(const LinesOfModules& lines) const;

 private:
  struct Function {
    std::int64_t start = 0;
    std::map<std::int64_t, Instruction> instructions;
  };
  std::map<std::pair<std::string, std::int64_t>, Function> functions_;  // By mangled name and module.
};

/// Gives the run its samples, and says what they lack or hold too much of. The run must have its work.
void add_samples(Run& run, std::vector<CodeProfile> sampled);

}  // namespace gpuwork::journal
