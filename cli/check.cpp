// `gpuwork check`: holds a run against fixed budgets, or against what its GPU model should deliver.
#include "cli/gate_options.hpp"
#include "cli/result_options.hpp"
#include "cli/selection.hpp"
#include "reports/base/input_file.hpp"
#include "reports/formats/load.hpp"
#include "reports/gate/budget_check.hpp"
#include "reports/qualify/reference.hpp"
#include "runner/references.hpp"

namespace gpuwork::cli {
namespace {

class CheckCommand : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> options{
        {.names = "FILE", .target = &file_, .help = "A report, or a folder of repeated runs", .required = true},
        {"--budget", &budget_file_, "JSON file of limits on times, bytes, counts, rates and shares", "FILE"},
        {"--reference", &reference_, "A GPU model that gpuwork has a report of, such as H100, or a report of your own",
         "MODEL"}};
    result_.add_to(options, true);
    return selection_.filters_after(options);
  }

  int run() override {
    if (budget_file_.empty() == reference_.empty())
      throw InputError("give either --budget FILE or --reference MODEL (see --help)");
    result_.check({file_, budget_file_, reference_});
    return reference_.empty() ? check_against_budgets() : check_against_reference();
  }

 private:
  [[nodiscard]] Run checked_run() const {
    Run run = selection_.of(load_gated_run(file_));
    selection_.warn_of_idle_step(run);
    return run;
  }

  [[nodiscard]] int check_against_budgets() const {
    InputFile input(budget_file_);
    std::vector<std::string> warnings;
    const std::vector<Budget> budgets = read_budgets(input, warnings);
    for (const std::string& warning : warnings) print_warning(warning);
    const BudgetCheck check = check_budgets(checked_run(), budgets, selection_.options());
    result_.write(result_of(check));
    return check.exit_code();
  }

  [[nodiscard]] int check_against_reference() const {
    const Run reference = load_run(reference_report(reference_));
    const ReferenceCheck check = check_reference(checked_run(), reference);
    result_.write(result_of(check));
    return check.exit_code();
  }

  std::string file_, budget_file_, reference_;
  ResultOptions result_;
  Selection selection_;
};

const Registration<CheckCommand> kCheck({"check", "Hold a run against fixed budgets, or against its GPU model",
                                         "gpuwork check run.json --budget budgets.json\n"
                                         "gpuwork check node.json --reference H100"});

}  // namespace
}  // namespace gpuwork::cli
