// gpuwork bench
#include "runner/bench.hpp"

#include <unistd.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/command_files.hpp"
#include "cli/counter_options.hpp"
#include "cli/print.hpp"
#include "cli/result_options.hpp"
#include "reports/base/error.hpp"
#include "reports/base/quantity.hpp"
#include "reports/context/context.hpp"
#include "reports/model/drop_timeline.hpp"
#include "runner/counter_pass.hpp"
#include "runner/output_claim.hpp"
#include "runner/output_name.hpp"

namespace gpuwork::cli {
namespace {

class Bench : public Command {
 public:
  std::vector<Option> options() override {
    return counters_.added_to({
        {"--filter", &passed_["filter"], "Only rows whose names match; with a leading minus, all others", "REGEX"},
        {"--set", &settings_, "Values of a parameter: n=1Mi, threads=128,256 or n=1Ki..64Mi:x4", "NAME=VALUE"},
        {"--devices", &passed_["devices"], "The GPUs to run on (default: 0)", "0,1|all"},
        {"--processes", &processes_,
         "Fresh processes, each one repetition (default: 5, and more for kernels that scatter)", "N"},
        {"--cache", &passed_["cache"], "cold evicts the L2 cache before each iteration", "", {"warm", "cold"}},
        {"--tracing", &passed_["tracing"], "The kind of kernel tracing", "", {"auto", "concurrent", "serial"}},
        {"--min-time", &passed_["min_time"], "Sample each row at least this long in each process", "TIME"},
        {"--max-time", &passed_["max_time"], "Stop sampling a row after this long (default: 150ms)", "TIME"},
        {"--timeout", &passed_["timeout"], "Fail a row that takes longer than this in all", "TIME"},
        {"--soak", &soak_, "Then load all GPUs (or --devices) this long, checking results and drift", "TIME"},
        {"--no-telemetry", &no_telemetry_, "Take no readings of clocks, power and health"},
        {"--label", &labels_, "A note to keep in the report", "KEY=VALUE"},
        {"--no-timeline", &no_timeline_, "Keep only the statistics, for a small baseline"},
        {"--list", &list_, "Print the rows' names and run nothing"},
        {"--all", &all_, "Print every row and table; by default many rows get an overview"},
        {"-q,--quiet", &quiet_, "Print only warnings and errors"},
        {"-o,--output", &output_, "The report; {rank}, {host} and {pid} are filled in", "FILE"},
        {"PROGRAM",
         &request_.command,
         "After --: your benchmark program, in place of the built-in workloads",
         "",
         {},
         false,
         true},
    });
  }

  int run() override {
    request_.processes = processes_.value_or(request_.processes);
    request_.more_for_loose_kernels = !processes_;
    if (request_.processes < 1) throw InputError("--processes must be at least 1");
    const auto counters = counters_.checked();
    if (!soak_.empty()) plan_soak();
    Run context = describe_context("bench", request_.command, labels_);
    context.settings["processes"] = std::to_string(request_.processes);
    request_.source = counters_.source();
    if (request_.source) context.settings["source"] = "on";
    for (const auto& [name, value] : passed_) {
      if (value.empty()) continue;
      request_.flags.push_back("--gpuwork_" + name + "=" + value);
      context.settings[name] = value;
    }
    for (const std::string& setting : settings_) request_.flags.push_back("--gpuwork_set=" + setting);
    const OutputClaim claim(output_.empty() || list_ ? "" : prepare_output(output_));
    const std::filesystem::path& path = claim.path();
    if (request_.command.empty()) request_.command = workloads_command();
    check_not_in_command(path, request_.command);
    warn_of_misleading_name(path, "json");
    request_.progress = !quiet_ && isatty(STDERR_FILENO) != 0;

    Supervisor supervisor;
    if (list_) return list_benchmarks(request_, supervisor);
    JournalFolder journal(path, context);
    if (!no_telemetry_) journal.watch_gpus();
    if (const int refusal = run_bench_processes(request_, journal, supervisor)) return refusal;
    if (counters) count_benchmarks(request_, *counters, journal, supervisor);
    Run run = journal.finish();
    if (no_timeline_) drop_timeline(run);
    const Summary summary = summarize(run);
    check_not_in_command(path, request_.command);
    journal.save_report(run, summary);
    if (quiet_) {
      print_run_warnings(run);
    } else {
      print_summary(run, summary, path == "-" ? stderr : stdout, all_);
    }

    if (const int signal = supervisor.stop_signal()) return 128 + signal;
    if (std::any_of(run.benchmarks.begin(), run.benchmarks.end(), std::mem_fn(&Benchmark::failed))) return kExitFailed;
    return run.complete() ? kExitOk : kExitCannotJudge;
  }

 private:
  void plan_soak() {
    constexpr std::int64_t kSecondNs = 1'000'000'000;
    constexpr std::int64_t kLongestSeconds = std::int64_t{30} * 24 * 3600;
    const std::int64_t seconds = parse_duration_ns(soak_) / kSecondNs;
    if (seconds < 1 || seconds > kLongestSeconds) throw InputError("--soak must be from 1s to 720h");
    std::string& devices = passed_["devices"];
    if (devices.empty()) devices = "all";
    request_.soak_flags = {"--gpuwork_filter=^soak/", "--gpuwork_set=seconds=" + std::to_string(seconds),
                           "--gpuwork_devices=" + devices};
  }

  CounterOptions counters_;
  BenchRequest request_;
  std::optional<int> processes_;
  std::map<std::string, std::string> passed_;  // By the name of the benchmark program's flag.
  std::vector<std::string> settings_, labels_;
  std::string output_, soak_;
  bool no_timeline_ = false, no_telemetry_ = false, list_ = false, all_ = false, quiet_ = false;
};

const Registration<Bench> kBench({"bench", "Run the built-in workloads, or your benchmark program",
                                  "gpuwork bench -o run.json\n"
                                  "gpuwork bench --filter '^multiply' --set n=1Ki..64Mi:x4\n"
                                  "gpuwork bench -o run.json -- ./my_benchmarks"});

}  // namespace
}  // namespace gpuwork::cli
