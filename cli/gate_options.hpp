// The options of the gate, which `compare`, `ab` and `history` share.
#pragma once

#include <string>
#include <vector>

#include "cli/result_options.hpp"
#include "reports/gate/comparison.hpp"

namespace gpuwork::cli {

Option threshold_option(std::vector<std::string>& target);

/// As `load_run`, but a part of a watched job counts as incomplete, since its totals are not the job's.
Run load_gated_run(const std::string& path);

class GateOptions {
 public:
  void add_to(std::vector<Option>& options);

  /// Throws for whatever is wrong in them and can be known before the runs are.
  [[nodiscard]] CompareOptions checked(const std::vector<std::string>& inputs = {}) const;

  [[nodiscard]] const std::string& output() const { return result_.output(); }

  /// Returns the exit code.
  [[nodiscard]] int print(const Comparison& comparison, const Run& base, const Run& changed) const;

 private:
  std::vector<std::string> thresholds_, fail_on_, ignored_params_, accepted_;
  bool all_rows_ = false, per_step_ = false;
  ResultOptions result_;
};

}  // namespace gpuwork::cli
