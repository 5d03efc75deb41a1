// `gpuwork ab`: runs two commands in random turns, then compares them.
#include <random>
#include <set>
#include <tuple>

#include "cli/command_files.hpp"
#include "cli/gate_options.hpp"
#include "cli/selection.hpp"
#include "reports/base/quantity.hpp"
#include "reports/summary/report_writer.hpp"
#include "runner/turns.hpp"

namespace gpuwork::cli {
namespace {

class AbCommand : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> options{
        {"--base", &base_, "Shell command that runs a benchmark program or any CUDA program", "COMMAND", {}, true},
        {"--new", &new_, "The same after the change", "COMMAND", {}, true},
        {"--rounds", &rounds_, "Run each so often; by default 6 times, and again for the rows that are unclear", "N"},
        {"--time-limit", &time_limit_, "Without --rounds, begin no round after the tenth if it would end later",
         "TIME"},
        {"--one-at-a-time", &one_at_a_time_, "Never pause one program while the other runs"},
        {"--save-base", &base_report_, "Keep the base's report", "FILE"},
        {"--save-new", &new_report_, "Keep the new report", "FILE"}};
    gate_.add_to(options);
    return selection_.after(options);
  }

  int run() override {
    if (base_.empty() || new_.empty()) throw InputError("--base and --new each need a command");
    if (rounds_.value_or(1) < 1) throw InputError("--rounds must be at least 1");
    CompareOptions options = gate_.checked();
    options.analysis = selection_.options();
    check_outputs();
    const auto compare = [&](const Run& base, const Run& changed) {
      try {
        return compare_runs(selection_.of(base), selection_.of(changed), options);
      } catch (const InputError&) {
        return compare_runs(base, changed);  // It is reported at the end.
      }
    };
    const Turns turns = run_in_turns({.base_command = {"sh", "-c", base_},
                                      .new_command = {"sh", "-c", new_},
                                      .rounds = rounds_,
                                      .time_limit_ns = parse_duration_ns(time_limit_),
                                      .one_at_a_time = one_at_a_time_,
                                      .seed = std::random_device()(),
                                      .compare = compare});
    if (!base_report_.empty()) write_report(turns.base, summarize(turns.base), base_report_);
    if (!new_report_.empty()) write_report(turns.changed, summarize(turns.changed), new_report_);
    Run base, changed;
    Comparison comparison;
    try {
      base = selection_.of(turns.base);
      changed = selection_.of(turns.changed);
      comparison = compare_runs(base, changed, options);
    } catch (const InputError&) {
      // A pattern or a filter that matches nothing shows only now, and must not cost the measurements.
      std::ignore = gate_.print(compare_runs(turns.base, turns.changed), turns.base, turns.changed);
      throw;
    }
    selection_.warn_of_idle_step(changed);
    selection_.warn_of_idle_paths({&base, &changed});
    return gate_.print(comparison, base, changed);
  }

 private:
  void check_outputs() const {
    std::set<std::filesystem::path> taken;
    for (const std::string& path : {gate_.output(), base_report_, new_report_}) {
      if (path.empty()) continue;
      check_output(path, {});
      check_not_in_command(path, {base_, new_});
      if (path != gate_.output()) warn_of_misleading_name(path, "json");
      if (!taken.insert(std::filesystem::absolute(path).lexically_normal()).second) {
        throw InputError("--save-base, --save-new and the result each need a file of their own, but two go to " + path);
      }
    }
  }

  std::string base_, new_, base_report_, new_report_;
  std::optional<int> rounds_;
  std::string time_limit_ = "225s";
  bool one_at_a_time_ = false;
  GateOptions gate_;
  Selection selection_;
};

const Registration<AbCommand> kAb({"ab", "Run two commands in random turns, then compare them",
                                   "gpuwork ab --base old/my_benchmarks --new build/my_benchmarks\n"
                                   "gpuwork ab --base 'python train.py' --new 'python train.py --fused' --rounds 6"});

}  // namespace
}  // namespace gpuwork::cli
