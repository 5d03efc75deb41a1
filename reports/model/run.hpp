// The one model: every reader makes a Run, and every analysis is a function of one or two.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/model/benchmark.hpp"
#include "reports/model/code_profile.hpp"
#include "reports/model/hang.hpp"
#include "reports/model/job_totals.hpp"
#include "reports/model/machine.hpp"
#include "reports/model/timeline.hpp"

namespace gpuwork {

/// One independent repetition: a worker process of `bench`, or one run of a recorded program with all its children
/// and ranks.
struct Repetition {
  Ns start_ns = 0;
  std::optional<Ns> wall_ns;
  std::optional<std::int64_t> exit_status;  ///< 128 + signal if it was killed.
  Controls controls;                        ///< From just before and after a recorded program.

  bool operator==(const Repetition&) const = default;
};

/// Hardware counters of one kernel, as means per launch, from a pass apart from the timing.
struct KernelCounters {
  std::string kernel;     ///< Work::name
  std::string benchmark;  ///< Benchmark::name; empty for a recorded program.
  std::int64_t launches = 0;
  std::map<std::string, double> values;
  std::optional<LaunchShape> shape;  ///< None in older reports, whose counters are of a name's first launches.
  std::int64_t variant = 0;       ///< Numbers the functions that share a name and a shape, as they were first launched.
  std::vector<CodeProfile> code;  ///< Under `--source`, the counts of each instruction in one launch.

  bool operator==(const KernelCounters&) const = default;
};

struct Commit {
  std::string id;
  std::string date;  ///< ISO 8601
  bool dirty = false;

  bool operator==(const Commit&) const = default;
};

struct Run {
  /// What measured it: "bench", "record", "kineto", "nsys", "google_benchmark" or "nvbench".
  std::string source;
  std::string source_version;
  std::optional<std::int64_t> start_unix_ns;  ///< The wall clock at time 0.
  std::vector<std::string> command;
  std::optional<Commit> commit;
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> settings;  ///< How it was measured: "api", "graphs", "processes" and the like.
  /// Shared by the files that hold the ranks of one job, if the launcher names the job. Ranks are in `processes`.
  std::string job;
  std::optional<std::int64_t> world_size;

  std::vector<Host> hosts;
  std::vector<Device> devices;
  std::vector<Process> processes;
  std::vector<Repetition> repetitions;  ///< At least one.

  std::map<std::string, std::int64_t> loss;  ///< A count above 0 for each way in which data was or may have been lost.
  std::vector<std::string> warnings;         ///< Sentences for the reader, such as why a run is empty or incomplete.

  std::vector<Benchmark> benchmarks;
  std::vector<KernelCounters> counters;
  /// The samples of `--source`, of all launches. A merged run may have several for the same code, which add up.
  std::vector<CodeProfile> sampled_code;
  std::vector<Hang> hangs;
  std::vector<JobTotals> whole_job;  ///< Of a folder of `watch`.
  Timeline timeline;

  [[nodiscard]] bool complete() const { return loss.empty(); }
  bool operator==(const Run&) const = default;
};

/// Whether it is only the last seconds of a job under `watch`, or only parts of them.
inline bool is_part_of_watched_job(const Run& run) {
  return run.settings.contains("keep") && !run.timeline.windows.empty();
}

/// Whether `watch` was told to trace only now and then.
inline bool has_cost_limit(const Run& run) { return run.settings.contains("cost"); }

/// Whether the program opened the windows itself, with a range or with cudaProfilerStart.
inline bool has_own_windows(const Run& run) {
  return run.settings.contains("range") || run.settings.contains("profiler_api");
}

/// Whether `record` was told to trace only parts of the program.
inline bool has_windows(const Run& run) {
  return has_own_windows(run) || run.settings.contains("delay") || run.settings.contains("duration");
}

}  // namespace gpuwork
