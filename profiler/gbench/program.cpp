// `run_benchmarks`: a benchmark program from its flags to its exit code.
#include <fmt/core.h>
#include <unistd.h>

#include <climits>

#include "profiler/gbench/row_runner.hpp"
#include "profiler/machine/gpu.hpp"
#include "reports/base/error.hpp"

namespace gpuwork {
namespace {

/// Prints nothing, but is the only way to learn the message of `SkipWithError`.
class ErrorCollector : public benchmark::BenchmarkReporter {
 public:
  explicit ErrorCollector(RowRunner& runner) : runner_(runner) {}
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) runner_.end_last_row(message_of(run));
  }

 private:
  static const std::string& message_of(const auto& run) {
    if constexpr (requires { run.skip_message; }) {
      return run.skip_message;
    } else {
      return run.error_message;
    }
  }

  RowRunner& runner_;
};

BenchOptions read_options(int argc, char** argv) {
  BenchOptions options = options_from_environment();
  int left = 1;
  for (int i = 1; i < argc; ++i) {
    if (!read_flag(options, argv[i])) argv[left++] = argv[i];
  }
  benchmark::Initialize(&left, argv, [] {
    benchmark::PrintDefaultHelp();
    std::fputs(flags_help(), stdout);
  });
  if (left > 1) throw InputError(fmt::format("{} is not a flag of this program (see --help)", argv[1]));
  return options;
}

/// Everything that can be refused without a GPU is refused before one is looked for.
std::vector<PlannedRow> plan_without_gpu(const BenchOptions& options) {
  return plan_rows(definitions(), options,
                   parse_devices(options.devices, options.devices == "all" ? count_gpus() : INT_MAX));
}

void open_gpus(Session& session) {
  const int count = count_gpus();
  parse_devices(session.options.devices, count);
  if (session.times_rows()) session.tracing.start();
  for (int ordinal = 0; ordinal < count; ++ordinal) session.gpus.push_back(describe_gpu(ordinal));
  session.write_gpus();
}

int run_controls(Session& session) {
  try {
    open_gpus(session);
  } catch (const NoGpuError& error) {
    throw NoGpuError(std::string("warning: the controls are left out: ") + error.what());
  }
  Run document = session.document();
  document.repetitions.push_back({.wall_ns = 0, .controls = RowRunner(session, {}).measure_controls(0)});
  session.tracing.write_document(document);
  return kExitOk;
}

int run_session(Session& session) {
  const BenchOptions& options = session.options;
  if (options.controls_only) return run_controls(session);
  std::vector<PlannedRow> rows = plan_without_gpu(options);
  if (options.list) {
    for (const PlannedRow& row : rows) fmt::print("{}\n", row.name);
    return kExitOk;
  }
  if (!options.benchmark_list) {
    open_gpus(session);
    for (const PlannedRow& row : rows) check_fits(row, session.gpus, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  }

  RowRunner runner(session, std::move(rows));
  const bool only_our_rows = options.supervised || options.check_only;
  if (only_our_rows) benchmark::ClearRegisteredBenchmarks();  // Plain ones would run and leave no row.
  runner.register_rows();
  ErrorCollector collector(runner);
  benchmark::RunSpecifiedBenchmarks(only_our_rows ? &collector : nullptr);
  benchmark::Shutdown();
  return runner.any_failed() ? kExitFailed : kExitOk;
}

}  // namespace

int run_benchmarks(int argc, char** argv) {
  try {
    Session session{read_options(argc, argv)};
    return run_session(session);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpuwork: %s\n", error.what());
    const auto* known = dynamic_cast<const Error*>(&error);
    return known != nullptr ? known->exit_code() : kExitFailed;
  }
}

}  // namespace gpuwork
