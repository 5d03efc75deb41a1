#include "reports/summary/job_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "reports/base/lists.hpp"
#include "reports/formats/for_each_input.hpp"
#include "reports/formats/load.hpp"
#include "reports/model/merge.hpp"

namespace gpuwork {
namespace {

namespace fs = std::filesystem;

/// Replaying is most of the cost of a rank. The inputs share this many operations, but each gets enough for many steps.
constexpr std::size_t kReplayedInAJob = 4'000'000, kLeastReplayedInARank = 20'000;

Effort effort_for(std::size_t inputs) {
  return {
      .most_replayed_operations = std::clamp(kReplayedInAJob / inputs, kLeastReplayedInARank, kMostReplayedOperations),
      .with_lines = false,
      .threads = std::launch::deferred};
}

/// Kernels' names are long, so their totals are merged at once. The result is in the order of the ranks.
std::vector<InputSummary> summarize_inputs(const std::vector<fs::path>& paths, const AnalysisOptions& options,
                                           JobSummary& job) {
  std::vector<InputSummary> inputs(paths.size());
  std::map<std::string, KernelTotal> kernels;
  std::map<std::int64_t, std::size_t> input_of_rank;
  std::mutex mutex;
  for_each_input(paths, [&](std::size_t i) {
    const std::string name = paths[i].string();
    Run run = load_run(paths[i]);
    const std::set<std::int64_t> ranks = ranks_in(run);
    if (ranks.empty() || !run.benchmarks.empty()) throw NotOneJob(name + ": this is no recording of a job's rank");
    if (run.repetitions.size() > 1) throw NotOneJob(name + ": this holds several runs");
    for (const std::scoped_lock lock(mutex); const std::int64_t rank : ranks) {
      const std::size_t other = input_of_rank.emplace(rank, i).first->second;
      if (other == i) continue;
      throw NotOneJob(fmt::format("{} and {} both hold rank {}", paths[std::min(i, other)].string(),
                                  paths[std::max(i, other)].string(), rank));
    }
    const auto operations = std::ssize(run.timeline.operations);
    try {
      inputs[i] = summarize_input(std::move(run), options, effort_for(paths.size()));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {} (--merged looks at all ranks together)", name, error.what()));
    }
    const std::scoped_lock lock(mutex);
    job.operations += operations;
    for (const KernelSummary& kernel : std::exchange(inputs[i].kernels, {})) kernels[kernel.name].merge(kernel);
  });
  job.kernels.assign(kernels.begin(), kernels.end());
  std::ranges::stable_sort(job.kernels, std::greater<>(), [](const auto& kernel) { return kernel.second.total_ns; });
  std::ranges::sort(inputs, {}, [](const InputSummary& input) { return input.ranks.front().rank; });
  return inputs;
}

Run merge_outlines(const std::vector<InputSummary>& inputs, const std::vector<fs::path>& paths) {
  Run whole = merge_inputs(transformed(inputs, &InputSummary::outline), paths);
  if (whole.repetitions.size() > 1) throw NotOneJob(name_of_inputs(paths) + ": these are the ranks of several jobs");
  return whole;
}

/// Merging keeps the streams in the order of the ranks, so they tell where each input's devices went.
void gather(std::vector<InputSummary>& inputs, JobSummary& job) {
  std::map<Index, DeviceSummary> devices;
  bool shared = false;
  auto merged = job.outline.timeline.streams.begin();
  for (InputSummary& input : inputs) {
    std::vector<Index> moved_to(input.outline.devices.size(), kNone);
    for (const Stream& stream : input.outline.timeline.streams) moved_to[stream.device] = (merged++)->device;
    for (DeviceSummary& device : input.devices) {
      device.device = moved_to[device.device];
      device.host = job.outline.devices[device.device].host;
      device.idle_between.clear();
      const auto [entry, is_new] = devices.emplace(device.device, device);
      if (!is_new) entry->second.merge(device);
      shared = shared || !is_new;
    }
    for (RankSummary& rank : input.ranks) {
      for (Finding& finding : rank.findings) finding.device = moved_to[finding.device];
      job.ranks.push_back(std::move(rank));
    }
  }
  for (auto& [position, device] : devices) job.devices.push_back(std::move(device));
  std::ranges::sort(job.ranks, {}, &RankSummary::rank);
  if (shared) job.outline.warnings.emplace_back("Ranks share a GPU, so its span and its busy time are sums over them.");
}

void add_balance(JobSummary& job) {
  const Run& run = job.outline;
  const auto account_of = [](const DeviceSummary& device) { return DeviceAccount{device.device, {device}}; };
  job.balance = find_loads(run, transformed(job.devices, account_of), match_collectives(run));
  if (!job.balance || job.balance->collectives == 0) return;
  std::map<Index, std::set<std::optional<std::int64_t>>> ranks_on;
  for (const Index stream : std::set(run.timeline.operations.stream.begin(), run.timeline.operations.stream.end()))
    ranks_on[run.timeline.streams[stream].device].insert(run.processes[run.timeline.streams[stream].process].rank);
  for (std::size_t i = 0; i < job.balance->devices.size(); ++i) {
    const DeviceLoad& load = job.balance->devices[i];
    const auto& ranks = ranks_on[load.device];
    const std::optional<std::int64_t> only = ranks.size() == 1 ? *ranks.begin() : std::nullopt;
    if (!only) continue;
    RankSummary& rank = *std::ranges::lower_bound(job.ranks, *only, {}, &RankSummary::rank);
    rank.waited_ns = rank.waited_ns.value_or(0) + load.waited_ns;
    rank.held_up_ns = rank.held_up_ns.value_or(0) + load.held_up_ns;
    if (job.balance->late == i) job.late_rank = only;
  }
}

}  // namespace

JobSummary summarize_job(const std::vector<fs::path>& paths, const AnalysisOptions& options) {
  JobSummary job;
  std::vector<InputSummary> inputs = summarize_inputs(run_inputs_of(paths), options, job);
  job.outline = merge_outlines(inputs, paths);
  job.clocks = find_clock_agreement(job.outline);
  gather(inputs, job);
  inputs.clear();
  add_balance(job);
  job.collectives = match_rank_collectives(extract_collectives(job.outline));
  job.stuck = summarize_hangs(job.outline, options.code);
  job.whole_job = merged_totals(job.outline.whole_job);
  job.odd_ranks = find_odd_ranks(job.ranks);
  return job;
}

}  // namespace gpuwork
