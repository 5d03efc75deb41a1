// gpuwork record
#include "runner/record.hpp"

#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/command_files.hpp"
#include "cli/counter_options.hpp"
#include "cli/print.hpp"
#include "cli/result_options.hpp"
#include "reports/base/error.hpp"
#include "reports/base/quantity.hpp"
#include "reports/context/context.hpp"
#include "runner/calibration.hpp"
#include "runner/counter_pass.hpp"
#include "runner/output_claim.hpp"
#include "runner/output_name.hpp"

namespace gpuwork::cli {
namespace {

class Record : public Command {
 public:
  std::vector<Option> options() override {
    journal::CaptureSettings& settings = request_.settings;
    return counters_.added_to({
        {"--api",
         &settings.api,
         "The API calls to keep; launch is those that start or wait for GPU work",
         "",
         {"none", "launch", "all"}},
        {"--graphs",
         &settings.graphs,
         "Trace each node; whole graphs, which is cheaper; or one replay in 61 by node",
         "",
         {"node", "graph", "sample"}},
        {"--unified-memory",
         &settings.unified_memory,
         "Trace migrations; auto starts at the first managed allocation",
         "",
         {"auto", "on", "off"}},
        {"--delay", &delay_, "Start tracing this long after the program starts", "TIME"},
        {"--duration", &duration_, "Trace for this long; the program runs on", "TIME"},
        {"--every", &every_, "Repeat the window of --duration at this interval", "TIME"},
        {"--range", &settings.range, "Trace only while an NVTX range of this name is open", "NAME[@DOMAIN]"},
        {"--profiler-api", &settings.profiler_api, "Trace only between cudaProfilerStart and cudaProfilerStop"},
        {"--repeat", &repeats_, "Run the program this often, with controls, as repetitions for compare", "N"},
        {"--live-counters", &live_counters_, "Sample memory, SM, tensor and PCIe activity during the run"},
        {"--live-interval", &live_interval_, "The time between those samples; by default 250us for up to 2 GPUs",
         "TIME"},
        {"--no-stacks", &no_stacks_, "Do not note which line of the program makes each call"},
        {"--no-telemetry", &no_telemetry_, "Take no readings of clocks, power and health"},
        {"--no-calibration", &no_calibration_, "Do not measure the tracer's own cost; assume default rates"},
        {"--label", &labels_, "A note to keep in the report", "KEY=VALUE"},
        {"--keep-journal", &keep_journal_, "Leave FILE.journal beside the report"},
        {"-q,--quiet", &quiet_, "Print only warnings and errors"},
        {"-o,--output", &output_, "The report; {rank}, {host} and {pid} are filled in", "FILE"},
        {"COMMAND", &request_.command, "After --: the program and its arguments", "", {}, true, true},
    });
  }

  int run() override {
    read_options();
    const auto counters = counters_.checked();
    const std::filesystem::path named = prepare_output(output_);
    check_not_in_command(named, request_.command);
    warn_of_misleading_name(named, "json");
    const OutputClaim claim(named);
    const std::filesystem::path& path = claim.path();
    Supervisor supervisor;
    JournalFolder journal(path, context());
    if (live_counters_) {
      journal.watch_gpus_live(live_interval_ns_, supervisor);
    } else if (!no_telemetry_) {
      journal.watch_gpus();
    }
    const int status = run_recorded(request_, journal, supervisor);
    try {
      if (counters && status == 0) count_recorded(request_, *counters, journal, supervisor);
      if (counters && status != 0) {
        journal.write(journal::CounterProblem{{"the program failed, so it was not run again"}});
      }
      Run run = journal.finish();
      const std::string problem =
          no_calibration_ ? "" : calibrate_recording(run, request_.settings, status, journal, supervisor);
      if (!problem.empty() && !quiet_)
        fmt::print(stderr, "gpuwork: the calibration failed, so default rates are assumed for the tracer's cost: {}\n",
                   problem);
      const Summary summary = summarize(run);
      check_not_in_command(path, request_.command);
      journal.save_report(run, summary, keep_journal_);
      if (quiet_) {
        print_run_warnings(run);
      } else {
        print_summary(run, summary, stderr);
        fmt::print(stderr, "Report: {}\n", path.string());
      }
      return status == 0 && capture_failed(run) ? kExitNoGpu : status;
    } catch (const std::exception& error) {
      fmt::print(stderr, "gpuwork: {}\n", error.what());
      return status == 0 ? kExitNoGpu : status;
    }
  }

 private:
  void read_options() {
    const auto time_of = [](const std::string& text) { return text.empty() ? 0 : parse_duration_ns(text); };
    journal::CaptureSettings& settings = request_.settings;
    request_.delay_ns = time_of(delay_);
    settings.duration_ns = time_of(duration_);
    settings.period_ns = time_of(every_);
    settings.stacks = !no_stacks_;
    settings.source = counters_.source();
    request_.repeats = repeats_.value_or(1);
    request_.controls = repeats_.has_value();
    if (request_.repeats < 1) throw InputError("--repeat must be at least 1");
    if (!duration_.empty() && settings.duration_ns == 0) throw InputError("--duration must be above 0");
    if (!every_.empty() && (settings.duration_ns == 0 || settings.period_ns <= settings.duration_ns)) {
      throw InputError("--every needs a --duration that is shorter, such as --duration 1s --every 5m");
    }
    live_interval_ns_ = time_of(live_interval_);
    if (!live_interval_.empty() && !live_counters_) throw InputError("--live-interval needs --live-counters");
    if (!live_interval_.empty() && (live_interval_ns_ < 20'000 || live_interval_ns_ > 10'000'000)) {
      throw InputError("--live-interval must be between 20us and 10ms");
    }
    if (live_counters_ && no_telemetry_) throw InputError("--live-counters are telemetry: leave out --no-telemetry");
    if (output_.empty() || output_ == "-") throw InputError("-o must name a file: standard output is the program's");
  }

  [[nodiscard]] Run context() const {
    const journal::CaptureSettings& settings = request_.settings;
    Run run = describe_context("record", request_.command, labels_);
    run.settings = {{"api", settings.api},
                    {"graphs", settings.graphs},
                    {"unified_memory", settings.unified_memory},
                    {"stacks", settings.stacks ? "" : "off"},
                    {"source", settings.source ? "on" : ""},
                    {"live_counters", live_counters_ ? "on" : ""},
                    {"live_interval", live_interval_},
                    {"delay", delay_},
                    {"duration", duration_},
                    {"every", every_},
                    {"range", settings.range},
                    {"profiler_api", settings.profiler_api ? "on" : ""}};
    std::erase_if(run.settings, [](const auto& setting) { return setting.second.empty(); });
    return run;
  }

  CounterOptions counters_;
  RecordRequest request_;
  std::string delay_, duration_, every_, output_ = "gpuwork.json";
  bool live_counters_ = false;
  std::string live_interval_;
  Ns live_interval_ns_ = 0;
  std::optional<int> repeats_;
  std::vector<std::string> labels_;
  bool keep_journal_ = false, no_stacks_ = false, no_telemetry_ = false, no_calibration_ = false, quiet_ = false;
};

const Registration<Record> kRecord({"record", "Record any CUDA program and its children, unmodified",
                                    "gpuwork record -o run.json -- python train.py\n"
                                    "gpuwork record --duration 1s --every 5m -o run.json -- ./long_job\n"
                                    "mpirun -n 8 gpuwork record -o 'run.{rank}.json' -- ./solver"});

}  // namespace
}  // namespace gpuwork::cli
