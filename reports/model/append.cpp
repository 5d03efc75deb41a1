#include "reports/model/append.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "reports/base/lists.hpp"
#include "reports/model/references.hpp"
#include "reports/model/stacks.hpp"
#include "reports/model/table.hpp"

namespace gpuwork {
namespace {

template <class Value>
void move_to_end(std::vector<Value>& to, std::vector<Value>& from) {
  if (to.empty()) {
    to = std::move(from);
  } else {
    to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
  }
  from = std::vector<Value>();
}

/// Adds the values that have no match, and returns each value's position.
template <class Value, class Same>
std::vector<Index> unite_lists(std::vector<Value>& to, const std::vector<Value>& from, Same same) {
  const auto known = std::ssize(to);
  std::vector<Index> positions;
  for (const Value& value : from) {
    const auto found = std::find_if(to.begin(), to.begin() + known, [&](const Value& old) { return same(old, value); });
    const auto position = found - to.begin();
    positions.push_back(static_cast<Index>(position < known ? position : std::ssize(to)));
    if (position == known) to.push_back(value);
  }
  return positions;
}

void repoint_all(Run& run, Target target, const std::vector<Index>& moved_to) {
  visit_references(run, [&](Reference reference, std::span<Index> indexes) {
    if (reference.target != target) return;
    for (Index& index : indexes) index = index == kNone ? kNone : moved_to[index];
  });
}

void shift_all(Run& run, Target target, std::size_t by) {
  std::vector<Index> moved_to(size_of(run, target));
  std::iota(moved_to.begin(), moved_to.end(), static_cast<Index>(by));
  repoint_all(run, target, moved_to);
}

void shift_times(Run& run, Ns offset) {
  for (Repetition& repetition : run.repetitions) repetition.start_ns += offset;
  for (Benchmark& benchmark : run.benchmarks) {
    for (BenchmarkRepetition& repetition : benchmark.repetitions) repetition.start_ns += offset;
  }
  for (Hang& hang : run.hangs) {
    for (Ns* time : {&hang.since_ns, &hang.seen_ns, &hang.noticed_ns}) *time += offset;
    if (hang.ended_ns) *hang.ended_ns += offset;
  }
  for (Window& window : run.timeline.windows) {
    window.start_ns += offset;
    window.end_ns += offset;
  }
  Timeline::tables(run.timeline, [&]<class Table>(std::string_view, Table& table) {
    if constexpr (requires { table.start_ns; }) {
      for (Ns& time : table.start_ns) time += offset;
    } else if constexpr (requires { table.time_ns; }) {
      for (Ns& time : table.time_ns) time += offset;
    }
  });
}

template <class Table>
void append_table(Table& to, Table& from) {
  Table::columns(to, [&]<class Values>(std::string_view name, Values& column) {
    Table::columns(from, [&]<class Others>(std::string_view other_name, Others& other) {
      if constexpr (std::is_same_v<Values, Others>) {
        if (name == other_name) move_to_end(column, other);
      }
    });
  });
}

/// Moves the frames and stacks over, and returns where each stack went.
std::vector<Index> unite_stacks(Timeline& to, Timeline& from) {
  const Stacks stacks = std::exchange(from.stacks, {});
  if (stacks.size() == 0) return {};
  const std::vector<Index> frames = transformed(from.frames, Interner(to.frames));
  StackBuilder builder(to);
  std::vector<Index> moved_to;
  for (std::size_t row = 0; row < stacks.size(); ++row) {
    const Index parent = stacks.parent[row];
    moved_to.push_back(builder.push(parent == kNone ? kNone : moved_to[parent], frames[stacks.frame[row]]));
  }
  return moved_to;
}

void append_timeline(Timeline& to, Timeline& from) {
  move_to_end(to.threads, from.threads);
  move_to_end(to.streams, from.streams);
  move_to_end(to.windows, from.windows);
  Timeline::tables(to, [&]<class Table>(std::string_view, Table& table) {
    Timeline::tables(from, [&]<class Other>(std::string_view, Other& other) {
      if constexpr (std::is_same_v<Table, Other>) append_table(table, other);
    });
  });
}

/// A job lasts from its first rank's start to its last rank's end, and fails if any rank does.
void join_repetition(Repetition& to, const Repetition& from) {
  const Ns start = std::min(to.start_ns, from.start_ns);
  if (to.wall_ns || from.wall_ns) {
    to.wall_ns = std::max(to.start_ns + to.wall_ns.value_or(0), from.start_ns + from.wall_ns.value_or(0)) - start;
  }
  to.start_ns = start;
  if (to.exit_status.value_or(0) == 0 && from.exit_status) to.exit_status = from.exit_status;
  to.controls.insert(from.controls.begin(), from.controls.end());
}

void join_benchmarks(std::vector<Benchmark>& to, std::vector<Benchmark>& from) {
  std::map<std::string, std::size_t> positions;
  for (const Benchmark& row : to) positions.emplace(row.name, positions.size());
  for (Benchmark& row : from) {
    const auto found = positions.find(row.name);
    if (found == positions.end()) {
      to.push_back(std::move(row));
      continue;
    }
    Benchmark& joined = to[found->second];
    move_to_end(joined.repetitions, row.repetitions);
    if (joined.error.empty()) joined.error = row.error;
    if (!joined.verified || row.verified == false) joined.verified = row.verified;
  }
}

void join_counters(std::vector<KernelCounters>& to, const std::vector<KernelCounters>& from) {
  for (const KernelCounters& added : from) {
    const auto found = std::ranges::find_if(to, [&](const KernelCounters& old) {
      return old.kernel == added.kernel && old.benchmark == added.benchmark && old.shape == added.shape &&
             old.variant == added.variant;
    });
    if (found == to.end()) {
      to.push_back(added);
      continue;
    }
    if (found->code.empty()) found->code = added.code;
    found->launches += added.launches;
    const double weight = static_cast<double>(added.launches) / std::max(static_cast<double>(found->launches), 1.0);
    for (const auto& [name, value] : added.values) {
      double& mean = found->values.try_emplace(name, value).first->second;
      mean += weight * (value - mean);
    }
  }
}

bool same_device(const Device& a, const Device& b) {
  if (!a.uuid.empty() || !b.uuid.empty()) return a.uuid == b.uuid;
  return a.id == b.id && a.host == b.host && a.name == b.name;
}

}  // namespace

Ns end_of(const Run& run) {
  Ns end = 0;
  for (const Repetition& repetition : run.repetitions)
    end = std::max(end, repetition.start_ns + repetition.wall_ns.value_or(0));
  Timeline::tables(run.timeline, [&]<class Table>(std::string_view, const Table& table) {
    for (std::size_t row = 0; row < table.size(); ++row) {
      if constexpr (requires { table.duration_ns; }) end = std::max(end, table.start_ns[row] + table.duration_ns[row]);
      if constexpr (requires { table.time_ns; }) end = std::max(end, table.time_ns[row]);
    }
  });
  return end;
}

void append_run(Run& whole, Run part, Ns offset_ns, Index first_repetition) {
  shift_times(part, offset_ns);
  shift_all(part, Target::repetitions, static_cast<std::size_t>(first_repetition));
  for (const Target target : {Target::processes, Target::threads, Target::streams, Target::calls}) {
    shift_all(part, target, size_of(whole, target));
  }
  repoint_all(part, Target::devices, unite_lists(whole.devices, part.devices, same_device));
  repoint_all(part, Target::names, transformed(part.timeline.names, Interner(whole.timeline.names)));
  repoint_all(part, Target::works, transformed(part.timeline.works, Interner(whole.timeline.works)));
  repoint_all(part, Target::stacks, unite_stacks(whole.timeline, part.timeline));

  for (Index position = first_repetition; const Repetition& repetition : part.repetitions) {
    if (position < std::ssize(whole.repetitions)) {
      join_repetition(whole.repetitions[position], repetition);
    } else {
      whole.repetitions.push_back(repetition);
    }
    ++position;
  }
  unite_lists(whole.hosts, part.hosts, [](const Host& a, const Host& b) { return a.name == b.name; });
  unite_lists(whole.warnings, part.warnings, std::equal_to<>());
  move_to_end(whole.processes, part.processes);
  for (const auto& [cause, count] : part.loss) whole.loss[cause] += count;
  join_benchmarks(whole.benchmarks, part.benchmarks);
  join_counters(whole.counters, part.counters);
  move_to_end(whole.sampled_code, part.sampled_code);
  move_to_end(whole.hangs, part.hangs);
  move_to_end(whole.whole_job, part.whole_job);
  append_timeline(whole.timeline, part.timeline);
}

}  // namespace gpuwork
