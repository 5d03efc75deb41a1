// gpuwork watch
#include "runner/watch.hpp"

#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/print.hpp"
#include "reports/base/error.hpp"
#include "reports/base/number_text.hpp"
#include "reports/base/quantity.hpp"
#include "reports/base/terminal_text.hpp"
#include "reports/context/context.hpp"
#include "reports/present/run_heading.hpp"
#include "reports/watch/prometheus.hpp"

namespace gpuwork::cli {
namespace {

class Watch : public Command {
 public:
  std::vector<Option> options() override {
    return {
        {"--keep", &keep_, "Keep this much of the latest work in full, from 1s to 10m", "TIME"},
        {"--stuck", &stuck_, "Report work that has not ended for this long; 0 turns that off", "TIME"},
        {"--cost", &cost_, "Trace only as much of the time as slows the job by this much, from 0.01 to 100", "PERCENT"},
        {"--graphs",
         &graphs_,
         "Trace one replay in 61 by node (the default); each (the default with --cost); or none",
         "",
         {"sample", "node", "graph"}},
        {"--step", &request_.options.step, "The range that marks one step of the job", "RANGE"},
        {"--no-stacks", &no_stacks_, "Do not note which line of the program makes each call"},
        {"--label", &labels_, "A note to keep in the folder and its reports, and a label of the metrics", "KEY=VALUE"},
        {"-q,--quiet", &quiet_, "Print only stuck work, slow steps, warnings and errors"},
        {"-o,--output", &output_, "The folder, which all ranks of a job share", "FOLDER", {}, true},
        {"COMMAND", &request_.command, "After --: the program and its arguments", "", {}, true, true},
    };
  }

  int run() override {
    read_options();
    request_.context = context();
    print_run_warnings(request_.context);
    for (const auto& [name, value] : request_.context.labels) {
      if (!is_metric_label(name))
        print_warning(fmt::format("The metrics lack the label '{}': its name is taken, or is not one word.", name));
    }
    const auto [status, totals] = run_watched(request_);
    if (!totals.loss.empty()) print_warning(describe_loss(totals.loss));
    if (totals.compute_ns + totals.transfer_ns + totals.overlap_ns == 0) print_warning("No GPU work was seen.");
    if (!quiet_) {
      const std::string graphs = totals.graph_count > 0 ? " and " + counted(totals.graph_count, "whole graph") : "";
      fmt::print(stderr, "gpuwork: watched {}{} in {}. `gpuwork show` opens the folder {}\n",
                 counted(totals.kernel_count, "kernel"), graphs, format_ns(totals.watched_ns), terminal_text(output_));
    }
    return status == 0 && capture_failed({.loss = totals.loss}) ? kExitNoGpu : status;
  }

 private:
  void read_options() {
    constexpr Ns kSecond = 1'000'000'000;
    journal::CaptureSettings& settings = request_.settings;
    request_.keep_ns = parse_duration_ns(keep_);
    request_.folder = output_;
    settings.stuck_ns = parse_duration_ns(stuck_);
    settings.cost_percent = cost_.value_or(0);
    settings.stacks = !no_stacks_;
    settings.graphs = !graphs_.empty() ? graphs_ : cost_ ? "node" : "sample";
    if (cost_ && settings.graphs != "node")
      throw InputError("--cost needs --graphs node: CUPTI cannot pause tracing whole graphs");
    if (request_.keep_ns < kSecond || request_.keep_ns > 600 * kSecond)
      throw InputError("--keep must be from 1s to 10m");
    if (settings.stuck_ns != 0 && settings.stuck_ns < kSecond) throw InputError("--stuck must be at least 1s, or 0");
    if (cost_ && !(*cost_ >= 0.01 && *cost_ <= 100)) throw InputError("--cost must be a percentage from 0.01 to 100");
    if (output_.empty() || output_ == "-") throw InputError("-o must name a folder");
  }

  [[nodiscard]] Run context() const {
    Run run = describe_context("record", request_.command, labels_);
    run.settings = {{"api", request_.settings.api},
                    {"graphs", request_.settings.graphs},
                    {"unified_memory", request_.settings.unified_memory},
                    {"keep", keep_},
                    {"stuck", stuck_}};
    if (no_stacks_) run.settings["stacks"] = "off";
    if (!cost_) return run;
    run.settings["cost"] = fmt::format("{}", *cost_);
    run.warnings.push_back(
        fmt::format("Under --cost {}, tracing may be off for most of the time. The totals leave that time out, and a "
                    "slow step or a hang that begins in it is missed. Launches stay slower meanwhile, above all those "
                    "of graphs, so a job that is limited by them can lose more than that share.",
                    *cost_));
    return run;
  }

  WatchRequest request_;
  std::string keep_ = "30s", stuck_ = "10s", graphs_, output_;
  std::optional<double> cost_;
  std::vector<std::string> labels_;
  bool no_stacks_ = false, quiet_ = false;
};

const Registration<Watch> kWatch({"watch", "Watch a long job for hangs and slow steps, and keep its last seconds",
                                  "gpuwork watch -o job -- python train.py\n"
                                  "gpuwork watch --cost 1 --stuck 1m -o job -- python train.py\n"
                                  "srun gpuwork watch -o job -- ./solver"});

}  // namespace
}  // namespace gpuwork::cli
