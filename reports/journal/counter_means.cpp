#include "reports/journal/counter_means.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpuwork::journal {

void CounterMeans::add(const CountedLaunch& launch, const CounterValues& values) {
  add({std::string(launch.row.view), std::string(launch.kernel.view)}, launch.cold, values);
}

CounterMeans::Key CounterMeans::key_of(const CountedShape& launch) {
  LaunchShape shape{launch.grid, launch.block};
  if (launch.registers != kNone) shape.registers = launch.registers;
  if (launch.shared_bytes != kNone) shape.shared_bytes = launch.shared_bytes;
  if (launch.cluster[0] > 0) shape.cluster = launch.cluster;
  return {std::string(launch.row.view), std::string(launch.kernel.view), shape, launch.variant};
}

void CounterMeans::add(const CountedShape& launch, const CounterValues& values) {
  add(key_of(launch), launch.cold, values);
}

// Without the hardware's counters, nothing says how much an instruction's work weighs.
void CounterMeans::add(const PatchedLaunch& launch, std::vector<CodeProfile> code) {
  const auto counted = sums_.find(key_of(launch));
  if (counted != sums_.end() && counted->second.code.empty()) counted->second.code = std::move(code);
}

void CounterMeans::add(const Key& key, bool cold, const CounterValues& values) {
  KernelSums& sums = sums_[key];
  ++sums.launches;
  for (const auto& [name, value] : values) {
    Sum& sum = (cold ? sums.cold : sums.replayed)[name];
    sum.total += value;
    ++sum.count;
  }
}

void CounterMeans::add_to(Run& run) const {
  for (const auto& [key, sums] : sums_) {
    KernelCounters means{.kernel = key.kernel,
                         .benchmark = key.row,
                         .launches = sums.launches,
                         .shape = key.shape,
                         .variant = key.variant,
                         .code = sums.code};
    for (const auto* kind : {&sums.replayed, &sums.cold}) {
      for (const auto& [name, sum] : *kind) means.values[name] = sum.total / sum.count;
    }
    run.counters.push_back(std::move(means));
  }

  const bool has_none = sums_.empty();
  const auto warn = [&](const std::string& problem) {
    run.warnings.push_back(fmt::format("{}: {}.", has_none ? "No counters" : "Counters", problem));
  };
  for (const std::string& problem : problems_) warn(problem);
  const auto lacking = std::ranges::count_if(sums_, [](const auto& each) { return each.second.code.empty(); });
  // A pass inside a Python process has no end, and no second one follows it.
  if (run.settings.contains("source") && lacking > 0 && ended_with_filter_) {
    warn(fmt::format(
        "{} of {} kernels and shapes have no counts for their instructions, and so no causes; choose one with "
        "--counter-kernels",
        lacking, sums_.size()));
  }
  if (has_none && problems_.empty() && ended_with_filter_) {
    const char* where = has_windows(run) ? " inside the windows of the recording" : "";
    warn(ended_with_filter_->empty() ? fmt::format("no kernel was launched{}", where)
                                     : fmt::format("no kernel matches '{}'{}", *ended_with_filter_, where));
  }
}

}  // namespace gpuwork::journal
