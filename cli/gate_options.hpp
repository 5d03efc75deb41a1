// The options and the output that `compare`, `ab`, `check` and `history` share.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "reports/gate/comparison.hpp"
#include "reports/views/style.hpp"

namespace gpuwork::cli {

/// Throws InputError if `output` cannot be written, or would replace one of the inputs.
void check_output(const std::string& output, const std::vector<std::string>& inputs);

/// `--format` and `--output`.
class ResultOptions {
 public:
  /// `more_formats` are those beyond a Style's.
  void add_to(std::vector<Option>& options, const std::vector<std::string>& more_formats);

  /// Throws unless the output can be written, so that no long work is lost, or if it is one of the inputs.
  void check(const std::vector<std::string>& inputs = {}) const;
  [[nodiscard]] bool junit() const { return format_ == "junit"; }
  [[nodiscard]] bool html() const { return format_ == "html"; }
  [[nodiscard]] Style style() const;
  void write(const std::string& result) const;

  /// Says on standard error what the result's rows do not show, unless a person is reading the result itself.
  void explain_exit(const std::vector<std::string>& failures, const std::vector<std::string>& obstacles) const;

 private:
  std::string format_ = "text";
  std::string output_ = "-";
};

Option threshold_option(std::vector<std::string>& target);
std::vector<ThresholdRule> parse_thresholds(const std::vector<std::string>& texts);

class GateOptions {
 public:
  void add_to(std::vector<Option>& options);

  /// Throws for whatever is wrong in them and can be known before the runs are.
  [[nodiscard]] CompareOptions checked(const std::vector<std::string>& inputs = {}) const;

  /// Returns the exit code.
  [[nodiscard]] int print(const Comparison& comparison, const Run& base, const Run& changed) const;

 private:
  std::vector<std::string> thresholds_, fail_on_, ignored_params_, accepted_;
  bool all_rows_ = false;
  ResultOptions result_;
};

}  // namespace gpuwork::cli
