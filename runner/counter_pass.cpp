#include "runner/counter_pass.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "runner/installation.hpp"

namespace gpuwork {
namespace {

std::string counters_library() { return cuda_part("lib/libgpuwork_counters.so"); }

/// Returns whether the program ended well.
bool run_once_more(ChildSpec spec, journal::CounterSettings settings, JournalFolder& journal, Supervisor& supervisor) {
  if (supervisor.stop_signal() != 0) return false;
  // Only the counters' library learns the folder, so that a benchmark program does not add its untimed rows.
  settings.folder = journal.path();
  spec.variables["CUDA_INJECTION64_PATH"] = counters_library();
  spec.variables[journal::kCountersVariable] = journal::encode_counter_settings(settings);
  spec.output_to_stderr = true;
  const ChildEnd end = supervisor.run(spec);
  const std::string pass = settings.instructions ? "the pass that counts instructions " : "the pass that counts ";
  if (end.status != 0) journal.write(journal::CounterProblem{{pass + describe_end(end)}});
  journal.write(journal::CounterPassEnd{{settings.kernels}});
  return end.status == 0;
}

/// Patched code would falsify the hardware's counters, so the instructions get a pass of their own.
void run_counter_passes(const std::function<ChildSpec()>& next_spec, journal::CounterSettings settings,
                        JournalFolder& journal, Supervisor& supervisor) {
  const bool instructions = std::exchange(settings.instructions, false);
  if (!run_once_more(next_spec(), settings, journal, supervisor) || !instructions) return;
  if (journal.end_timing().counters.empty()) return;  // The run already says why.
  settings.instructions = true;
  settings.launches = 1;
  run_once_more(next_spec(), settings, journal, supervisor);
}

ChildSpec with_windows(const RecordRequest& request) {
  ChildSpec spec{request.command};
  journal::CaptureSettings windows = starting_now(request);
  windows.benchmarks_lead = true;  // A benchmark program's own capture reads them too, and must not trace.
  windows.source = false;
  if (windows.windowed()) spec.variables[journal::kSettingsVariable] = journal::encode_settings(windows);
  if (!windows.range.empty()) spec.variables["NVTX_INJECTION64_PATH"] = counters_library();
  return spec;
}

bool launches_kernels(const Benchmark& row) {
  return !row.repetitions.empty() && std::ranges::any_of(row.repetitions.front().work, [](const WorkTotal& total) {
    return total.work.kind == WorkKind::kernel && !total.work.in_graph;
  });
}

}  // namespace

void count_recorded(const RecordRequest& request, journal::CounterSettings settings, JournalFolder& journal,
                    Supervisor& supervisor) {
  const Run timed = journal.end_timing();
  if (timed.devices.empty()) return;  // The run already says that the program used no GPU.
  settings.in_rows = !timed.benchmarks.empty();
  if (starting_now(request).opens_unix_ns != 0) {
    journal.write(journal::CounterProblem{
        {"--delay and --duration follow the clock of a second run, so they may hold other launches than the timed "
         "ones; --range and --profiler-api do not depend on the clock"}});
  }
  run_counter_passes([&] { return with_windows(request); }, settings, journal, supervisor);
}

void count_benchmarks(const BenchRequest& request, journal::CounterSettings settings, JournalFolder& journal,
                      Supervisor& supervisor) {
  std::vector<std::string> flags{"--gpuwork_supervised"};
  for (const Benchmark& row : journal.end_timing().benchmarks) {
    if (row.failed() || row.workload == "soak" || !launches_kernels(row)) flags.push_back("--gpuwork_skip=" + row.name);
  }
  settings.in_rows = true;
  run_counter_passes([&] { return worker_spec(request, flags); }, settings, journal, supervisor);
}

}  // namespace gpuwork
