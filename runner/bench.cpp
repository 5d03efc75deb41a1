#include "runner/bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/base/error.hpp"
#include "reports/formats/json/run_json.hpp"
#include "reports/gate/rounds.hpp"
#include "reports/journal/language.hpp"
#include "reports/journal/loss.hpp"
#include "reports/journal/read.hpp"
#include "runner/installation.hpp"
#include "runner/record.hpp"

namespace gpuwork {
namespace {

/// Further processes stop at this number, or when they have made the run this much longer.
constexpr Index kMostProcesses = 40;
constexpr double kMostFurtherTime = 0.4;
constexpr const char* kWorkloads = "bin/gpuwork-workloads";

InputError no_benchmark_program(const BenchRequest& request, const ChildEnd& end) {
  return InputError(fmt::format("'{}' {} and ran no gpuwork benchmark; for other programs use `gpuwork record`",
                                request.command.front(), describe_end(end)));
}

bool is_python(const Run& run) { return run.settings.contains(journal::kLanguageSetting); }

class BenchRun {
 public:
  BenchRun(const BenchRequest& request, JournalFolder& journal, Supervisor& supervisor)
      : request_(request), journal_(journal), supervisor_(supervisor) {}

  int run() {
    bool last = false;
    for (Index repetition = 0; !last; ++repetition) {
      ChildEnd end = run_worker(repetition, {});
      if (repetition == 0 && supervisor_.stop_signal() == 0 && journal_.so_far().benchmarks.empty()) {
        if (const Run run = journal_.so_far(); is_python(run) && capture_failed(run))
          throw NoGpuError(run.warnings.at(0));
        if (end.status == kExitUsage || end.status == kExitNoGpu) return end.status;
        throw no_benchmark_program(request_, end);
      }
      while (supervisor_.stop_signal() == 0 && blame_running_row(end)) {
        const std::set<std::string> settled = rows_settled_in(repetition);
        if (settled.size() == planned_rows_) break;
        end = run_worker(repetition, settled);
      }
      last = repetition + 1 >= request_.processes && !plan_further_process(repetition + 1);
      if (last && !request_.soak_flags.empty()) soak(repetition);
      if (repetition == 0 && supervisor_.stop_signal() != 0 && rows_settled_in(0).empty()) {
        throw Error(static_cast<ExitCode>(128 + supervisor_.stop_signal()),
                    "interrupted before any result, so there is no report");
      }
      journal_.end_repetition(repetition, end);
      if (supervisor_.stop_signal() != 0) {
        journal_.add(
            {.loss = {{loss::kInterrupted, 1}}, .warnings = {"Interrupted in " + process_text(repetition) + "."}});
        break;
      }
      if (fatal_rows_.empty() && (end.status > kExitFailed || python_ended_early(end))) {
        journal_.add({.loss = {{loss::kUnfinishedProcesses, 1}},
                      .warnings = {fmt::format("Process {} {}, outside any row.", repetition + 1, describe_end(end))}});
      }
    }
    return kExitOk;
  }

 private:
  [[nodiscard]] std::string process_text(Index repetition) const {
    return repetition < request_.processes ? fmt::format("process {} of {}", repetition + 1, request_.processes)
                                           : fmt::format("further process {}", repetition + 1 - request_.processes);
  }

  /// Python exits with 1 for any exception, and the rows after it are never known. In a further process that only
  /// costs repetitions.
  [[nodiscard]] bool python_ended_early(const ChildEnd& end) const {
    if (end.status != kExitFailed || !finished_rows_.empty()) return false;
    const Run run = journal_.so_far();
    return is_python(run) && std::ranges::none_of(run.benchmarks, &Benchmark::failed);
  }

  /// Returns whether there is to be one. The rows are looked at whenever the number of processes has doubled.
  bool plan_further_process(Index done) {
    if (!request_.more_for_loose_kernels || done >= kMostProcesses || supervisor_.stop_signal() != 0) return false;
    const Ns now_ns = journal::now().unix_ns;
    if (done == request_.processes)
      deadline_ns_ = now_ns + std::llround(kMostFurtherTime * static_cast<double>(now_ns - start_ns_));
    if (now_ns >= deadline_ns_) return false;
    if (done < next_look_) return true;
    next_look_ = 2 * done;
    const Run run = journal_.so_far();
    const std::set<std::string> loose = benchmarks_with_loose_kernels(run);
    for (const Benchmark& row : run.benchmarks) {
      if (!loose.contains(row.name)) finished_rows_.insert(row.name);
    }
    return finished_rows_.size() < run.benchmarks.size();
  }

  ChildEnd run_worker(Index repetition, std::set<std::string> skipped) {
    std::vector<std::string> flags{"--gpuwork_supervised"};
    if (request_.progress) flags.push_back("--gpuwork_progress=" + process_text(repetition));
    skipped.insert(finished_rows_.begin(), finished_rows_.end());
    skipped.insert(fatal_rows_.begin(), fatal_rows_.end());
    for (const std::string& row : skipped) flags.push_back("--gpuwork_skip=" + row);
    ChildSpec spec = worker_spec(request_, flags);
    // Lines come from the modules that the capture sees loaded, and Python loads them before its first row.
    if (request_.source && request_.command.front() != installation_root() / kWorkloads)
      spec.variables["CUDA_INJECTION64_PATH"] = capture_library();
    return run_process(repetition, std::move(spec));
  }

  ChildEnd run_process(Index repetition, ChildSpec spec) {
    spec.output_to_stderr = true;
    files_before_ = journal_files(journal_.path());
    const ChildEnd end = journal_.run(supervisor_, spec, {.repetition = repetition, .source = request_.source});
    if (request_.progress) std::fputs("\r\x1b[K", stderr);
    return end;
  }

  /// In a process of its own, because the rows' flags and program are not the soak's.
  void soak(Index repetition) {
    if (supervisor_.stop_signal() != 0) return;
    if (request_.progress) std::fputs("soaking\r", stderr);
    const ChildEnd end =
        run_process(repetition, worker_spec({workloads_command(), request_.soak_flags}, {"--gpuwork_supervised"}));
    if (supervisor_.stop_signal() != 0 || blame_running_row(end) || end.status <= kExitFailed) return;
    journal_.add({.loss = {{loss::kUnfinishedProcesses, 1}}, .warnings = {"The soak " + describe_end(end) + "."}});
  }

  /// Returns whether the last worker ended inside a row.
  bool blame_running_row(const ChildEnd& end) {
    if (end.status == 0) return false;
    std::string row;
    for (const std::filesystem::path& file : journal_files(journal_.path())) {
      const bool is_new = !std::binary_search(files_before_.begin(), files_before_.end(), file);
      if (is_new && row.empty()) row = row_running_at_end(file, decode_document);
    }
    if (row.empty() || !fatal_rows_.insert(row).second) return false;
    const std::string why = end.signal == SIGALRM ? "it ran past --timeout" : "its process " + describe_end(end);
    journal_.add({.benchmarks = {{.name = row, .error = why}}});
    return true;
  }

  std::set<std::string> rows_settled_in(Index repetition) {
    const Run run = journal_.so_far();
    planned_rows_ = is_python(run) ? std::nullopt : std::optional(run.benchmarks.size());
    std::set<std::string> settled = finished_rows_;
    for (const Benchmark& row : run.benchmarks) {
      if (!row.error.empty() || (!row.repetitions.empty() && row.repetitions.back().repetition == repetition))
        settled.insert(row.name);
    }
    return settled;
  }

  const BenchRequest& request_;
  JournalFolder& journal_;
  Supervisor& supervisor_;
  std::vector<std::filesystem::path> files_before_;
  std::set<std::string> fatal_rows_, finished_rows_;
  const Ns start_ns_ = journal::now().unix_ns;
  Ns deadline_ns_ = 0;
  Index next_look_ = 0;
  std::optional<std::size_t> planned_rows_;
};

}  // namespace

std::vector<std::string> workloads_command() { return {cuda_part(kWorkloads)}; }

ChildSpec worker_spec(const BenchRequest& request, const std::vector<std::string>& more_flags) {
  std::string flags;
  for (const auto* list : {&request.flags, &more_flags}) {
    for (const std::string& flag : *list) flags += flag + "\n";
  }
  return {.command = request.command, .variables = {{journal::kFlagsVariable, flags}}, .is_worker = true};
}

int list_benchmarks(const BenchRequest& request, Supervisor& supervisor) {
  JournalFolder scratch({}, {});
  const ChildEnd end = scratch.run(supervisor, worker_spec(request, {"--gpuwork_list"}), {});
  // A benchmark program adds its file to the supervisor's, unless it refuses its flags first.
  if (end.status == 0 && journal_files(scratch.path()).size() == 1) throw no_benchmark_program(request, end);
  return end.status;
}

int run_bench_processes(const BenchRequest& request, JournalFolder& journal, Supervisor& supervisor) {
  return BenchRun(request, journal, supervisor).run();
}

}  // namespace gpuwork
