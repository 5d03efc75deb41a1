#include "cli/gate_options.hpp"

#include <algorithm>
#include "reports/base/lists.hpp"
#include "reports/formats/load.hpp"
#include "reports/journal/loss.hpp"

namespace gpuwork::cli {

Run load_gated_run(const std::string& path) {
  Run run = load_run(path);
  if (is_part_of_watched_job(run)) run.loss[loss::kOlderWork] = 1;
  return run;
}

Option threshold_option(std::vector<std::string>& target) {
  return {"--threshold", &target,
          "Least change that counts, for all rows (2), a metric (upload_ns=10), names ('copy/*=5') or both "
          "('copy/*@wall_ns=20'). By default 1 for kernels and wider for host-bound times",
          "PERCENT"};
}

void GateOptions::add_to(std::vector<Option>& options) {
  options.push_back(threshold_option(thresholds_));
  options.push_back({"--fail-on",
                     &fail_on_,
                     "Also fail on a slower machine, an unclear verdict, or a changed count, size or launch shape",
                     "WHAT",
                     {"machine", "unclear", "exact"}});
  options.push_back({"--ignore-param", &ignored_params_, "Pair rows that differ only in this parameter", "NAME"});
  options.push_back({"--accept", &accepted_, "Rows whose slowdown or removal is intended; * is any text", "PATTERN"});
  options.push_back({"--per-step", &per_step_, "Judge only the step, though the runs have different numbers of steps"});
  options.push_back({"--all", &all_rows_, "Show every row of a long table"});
  result_.add_to(options, true);
}

CompareOptions GateOptions::checked(const std::vector<std::string>& inputs) const {
  result_.check(inputs);
  const auto fails_on = [&](const char* what) { return std::count(fail_on_.begin(), fail_on_.end(), what) > 0; };
  return {.thresholds = transformed(thresholds_, parse_threshold),
          .ignored_params = ignored_params_,
          .accepted = accepted_,
          .per_step = per_step_,
          .fail_on_machine = fails_on("machine"),
          .fail_on_unclear = fails_on("unclear"),
          .fail_on_exact = fails_on("exact")};
}

int GateOptions::print(const Comparison& comparison, const Run& base, const Run& changed) const {
  result_.write(result_of(comparison, base, changed), depth_of(all_rows_));
  return comparison.exit_code();
}

}  // namespace gpuwork::cli
