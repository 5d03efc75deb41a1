// `gpuwork compare`: did this change make it slower?
#include "cli/gate_options.hpp"
#include "cli/selection.hpp"

namespace gpuwork::cli {
namespace {

class CompareCommand : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> options{
        {.names = "BASE", .target = &base_, .help = "A report, or a folder of repeated runs", .required = true},
        {.names = "NEW", .target = &new_, .help = "The same after the change", .required = true}};
    gate_.add_to(options);
    return selection_.after(options);
  }

  int run() override {
    CompareOptions options = gate_.checked({base_, new_});
    options.analysis = selection_.options();
    const Run base = selection_.of(load_gated_run(base_));
    const Run changed = selection_.of(load_gated_run(new_));
    const Comparison comparison = compare_runs(base, changed, options);
    selection_.warn_of_idle_step(changed);
    selection_.warn_of_idle_paths({&base, &changed});
    return gate_.print(comparison, base, changed);
  }

 private:
  std::string base_, new_;
  GateOptions gate_;
  Selection selection_;
};

const Registration<CompareCommand> kCompare({"compare", "Say what got slower or faster between two runs, and why",
                                             "gpuwork compare base.json new.json\n"
                                             "gpuwork compare base/ new/ --threshold upload_ns=10 --format markdown"});

}  // namespace
}  // namespace gpuwork::cli
