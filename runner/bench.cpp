#include "runner/bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/base/error.hpp"
#include "reports/journal/loss.hpp"
#include "reports/journal/read.hpp"
#include "runner/installation.hpp"

namespace gpuwork {
namespace {

class BenchRun {
 public:
  BenchRun(const BenchRequest& request, JournalFolder& journal, Supervisor& supervisor)
      : request_(request), journal_(journal), supervisor_(supervisor) {}

  int run() {
    for (Index sample = 0; sample < request_.processes; ++sample) {
      ChildEnd end = run_worker(sample, {});
      if (sample == 0 && supervisor_.stop_signal() == 0 && read_journal(journal_.path()).benchmarks.empty()) {
        if (end.status == kExitUsage || end.status == kExitNoGpu) return end.status;
        throw InputError(fmt::format("'{}' {} and ran no gpuwork benchmark; for other programs use `gpuwork record`",
                                     request_.command.front(), describe_end(end)));
      }
      while (supervisor_.stop_signal() == 0 && blame_running_row(end)) {
        const std::set<std::string> settled = rows_settled_in(sample);
        if (settled.size() == planned_rows_) break;
        end = run_worker(sample, settled);
      }
      if (sample + 1 == request_.processes && !request_.soak_flags.empty()) soak(sample);
      journal_.end_sample(sample, end);
      if (supervisor_.stop_signal() != 0) {
        journal_.add({.loss = {{loss::kInterrupted, 1}},
                      .warnings = {fmt::format("Interrupted in process {} of {}.", sample + 1, request_.processes)}});
        break;
      }
      if (end.status > kExitFailed && fatal_rows_.empty()) {
        journal_.add({.loss = {{loss::kUnfinishedProcesses, 1}},
                      .warnings = {fmt::format("Process {} {}, outside any row.", sample + 1, describe_end(end))}});
      }
    }
    return kExitOk;
  }

 private:
  ChildEnd run_worker(Index sample, std::set<std::string> skipped) {
    std::vector<std::string> flags{"--gpuwork_supervised"};
    if (request_.progress) {
      flags.push_back(fmt::format("--gpuwork_progress=process {} of {}", sample + 1, request_.processes));
    }
    skipped.insert(fatal_rows_.begin(), fatal_rows_.end());
    for (const std::string& row : skipped) flags.push_back("--gpuwork_skip=" + row);
    ChildSpec spec = worker_spec(request_, flags);
    spec.output_to_stderr = true;
    files_before_ = journal_files(journal_.path());
    const ChildEnd end = journal_.run(supervisor_, spec, {.sample = sample});
    if (request_.progress) std::fputs("\r\x1b[K", stderr);
    return end;
  }

  /// In a process of its own, because the rows' flags and program are not the soak's.
  void soak(Index sample) {
    if (supervisor_.stop_signal() != 0) return;
    ChildSpec spec = worker_spec({workloads_command(), request_.soak_flags}, {"--gpuwork_supervised"});
    spec.output_to_stderr = true;
    if (request_.progress) std::fputs("soaking\r", stderr);
    files_before_ = journal_files(journal_.path());
    const ChildEnd end = journal_.run(supervisor_, spec, {.sample = sample});
    if (request_.progress) std::fputs("\x1b[K", stderr);
    if (supervisor_.stop_signal() != 0 || blame_running_row(end) || end.status <= kExitFailed) return;
    journal_.add({.loss = {{loss::kUnfinishedProcesses, 1}}, .warnings = {"The soak " + describe_end(end) + "."}});
  }

  /// Returns whether the last worker ended inside a row.
  bool blame_running_row(const ChildEnd& end) {
    if (end.status == 0) return false;
    std::string row;
    for (const std::filesystem::path& file : journal_files(journal_.path())) {
      const bool is_new = !std::binary_search(files_before_.begin(), files_before_.end(), file);
      if (is_new && row.empty()) row = row_running_at_end(file);
    }
    if (row.empty() || !fatal_rows_.insert(row).second) return false;
    const std::string why = end.signal == SIGALRM ? "it ran past --timeout" : "its process " + describe_end(end);
    journal_.add({.benchmarks = {{.name = row, .error = why}}});
    return true;
  }

  std::set<std::string> rows_settled_in(Index sample) {
    const Run run = read_journal(journal_.path());
    planned_rows_ = run.benchmarks.size();
    std::set<std::string> settled;
    for (const Benchmark& row : run.benchmarks) {
      if (!row.error.empty() || (!row.samples.empty() && row.samples.back().sample == sample)) settled.insert(row.name);
    }
    return settled;
  }

  const BenchRequest& request_;
  JournalFolder& journal_;
  Supervisor& supervisor_;
  std::vector<std::filesystem::path> files_before_;
  std::set<std::string> fatal_rows_;
  std::size_t planned_rows_ = 0;
};

}  // namespace

std::vector<std::string> workloads_command() { return {cuda_part("bin/gpuwork-workloads")}; }

ChildSpec worker_spec(const BenchRequest& request, const std::vector<std::string>& more_flags) {
  std::string flags;
  for (const auto* list : {&request.flags, &more_flags}) {
    for (const std::string& flag : *list) flags += flag + "\n";
  }
  return {request.command, {{journal::kFlagsVariable, flags}}, false, true};
}

int list_benchmarks(const BenchRequest& request, Supervisor& supervisor) {
  return supervisor.run(worker_spec(request, {"--gpuwork_list"})).status;
}

int run_bench_processes(const BenchRequest& request, JournalFolder& journal, Supervisor& supervisor) {
  return BenchRun(request, journal, supervisor).run();
}

}  // namespace gpuwork
