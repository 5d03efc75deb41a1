#include "reports/model/check.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <set>

#include "reports/base/error.hpp"
#include "reports/model/references.hpp"

namespace gpuwork {
namespace {

class RunChecker {
 public:
  explicit RunChecker(std::string_view file) : file_(file) {}

  void check(const Run& run) const {
    Timeline::tables(run.timeline, [&](std::string_view name, const auto& table) { check_table(name, table); });
    visit_references(run, [&](Reference reference, std::span<const Index> indexes) {
      check_indexes(reference, indexes, size_of(run, reference.target));
    });
    for (const Work& work : run.timeline.works) check_work("timeline.works[]", work);
    for (const Window& window : run.timeline.windows) {
      check_between("timeline.windows[].start_ns", window.start_ns, -kMaxTimeNs, kMaxTimeNs);
      check_between("timeline.windows[].end_ns", window.end_ns, window.start_ns, kMaxTimeNs);
    }
    for (const Repetition& repetition : run.repetitions) {
      check_between("samples[].start_ns", repetition.start_ns, -kMaxTimeNs, kMaxTimeNs);
      check_between("samples[].wall_ns", repetition.wall_ns.value_or(0), 0, kMaxTimeNs);
      for (const auto& [name, time] : repetition.controls) check_time("samples[].controls." + name, time);
    }
    for (const auto& [cause, count] : run.loss) check_between("loss", count);
    check_between("start_unix_ns", run.start_unix_ns.value_or(0), 0, kLargestSum);
    check_between("world_size", run.world_size.value_or(0));
    for (const std::string& name : run.timeline.names) check_name("timeline.names", name);
    for (const KernelCounters& counters : run.counters) {
      check_between("counters[].launches", counters.launches, 0, kLargestCount);
      check_between("counters[].variant", counters.variant, 0, kLargestCount);
      if (counters.shape) check_shape("counters[].shape", *counters.shape);
      for (const auto& [name, value] : counters.values) check_figure("counters[].values." + name, value);
      for (const CodeProfile& code : counters.code) check_code("counters[].code[]", code);
    }
    for (const CodeProfile& code : run.sampled_code) check_code("sampled_code[]", code);
    for (const Hang& hang : run.hangs) check_hang(hang);
    for (const JobTotals& totals : run.whole_job) check_job_totals(totals);
    check_stacks(run.timeline);
    check_machine(run);
    check_benchmarks(run.benchmarks);
  }

 private:
  static constexpr std::int64_t kLargestCount = std::numeric_limits<std::int32_t>::max();

  void check_frames(const std::string& place, const std::vector<Frame>& frames) const {
    for (const Frame& frame : frames) {
      check_name(place + ".file", frame.file);
      check_name(place + ".function", frame.function);
      check_between(place + ".line", frame.line, 0, kLargestCount);
    }
  }

  void check_code(const std::string& place, const CodeProfile& code) const {
    check_name(place + ".function", code.function);
    for (const std::vector<Frame>& frames : code.places) check_frames(place + ".places[][]", frames);
    const std::string of_instruction = place + ".instructions[]";
    for (const Instruction& instruction : code.instructions) {
      check_between(of_instruction + ".offset", instruction.offset, 0, kLargestCount);
      check_between(of_instruction + ".place", instruction.place, kNone, std::ssize(code.places) - 1);
      for (const auto& [name, value] : instruction.values)
        check_between(of_instruction + ".values", value, 0, kMostOfAnInstruction);
    }
  }

  void check_hang(const Hang& hang) const {
    for (const std::string& name : {hang.name, hang.next}) check_name("stuck[].name", name);
    check_between("stuck[].since_ns", hang.since_ns, -kMaxTimeNs, kMaxTimeNs);
    check_between("stuck[].seen_ns", hang.seen_ns, hang.since_ns, kMaxTimeNs);
    check_between("stuck[].noticed_ns", hang.noticed_ns, hang.seen_ns, kMaxTimeNs);
    check_between("stuck[].ended_ns", hang.ended_ns.value_or(hang.seen_ns), hang.seen_ns, kMaxTimeNs);
    check_between("stuck[].behind", hang.behind);
    check_frames("stuck[].frames[]", hang.frames);
    for (const HangThread& thread : hang.threads) check_frames("stuck[].threads[].frames[]", thread.frames);
  }

  void check_job_totals(const JobTotals& totals) const {
    const auto check_sum = [&](std::int64_t sum) { check_between("whole_job[]", sum, 0, kLargestSum); };
    check_between("whole_job[].watched_ns", totals.watched_ns);
    for (const auto sum : kJobSums) check_sum(totals.*sum);
    for (const auto& [cause, count] : totals.loss) check_sum(count);
    for (const auto& [name, sum] : totals.kernels) {
      check_name("whole_job[].kernels", name);
      for (const std::int64_t each : {sum.count, sum.total_ns}) check_sum(each);
    }
  }

  void check_stacks(const Timeline& timeline) const {
    check_frames("timeline.frames[]", timeline.frames);
    for (Index row = 0; row < std::ssize(timeline.stacks); ++row) {
      if (timeline.stacks.parent[row] >= row)
        fail(fmt::format("timeline.stacks.parent[{}]", row), "not an earlier row");
    }
  }

  void check_machine(const Run& run) const {
    for (const Host& host : run.hosts) check_between("hosts[].clock_error_ns", host.clock_error_ns.value_or(0));
    for (const Device& device : run.devices) {
      for (const auto& [key, value] : device.attributes) {
        // Analyses multiply these.
        const std::int64_t most = key == attribute::kSmCount || key.ends_with("_per_sm") ? kLargestCount : kMaxTimeNs;
        check_between("devices[].attributes." + key, value, -most, most);
      }
    }
    for (const Process& process : run.processes) check_between("processes[].rank", process.rank.value_or(0), -1);
    for (const Thread& thread : run.timeline.threads)
      check_between("timeline.threads[].cpu_ns", thread.cpu_ns.value_or(0));
  }

  void check_benchmarks(const std::vector<Benchmark>& benchmarks) const {
    std::set<std::string> names;
    for (const Benchmark& benchmark : benchmarks) {
      if (benchmark.name.empty()) fail("benchmarks", "one has no name");
      if (!names.insert(benchmark.name).second) fail("benchmarks", "two are named '" + benchmark.name + "'");
      const std::string place = "benchmark " + benchmark.name;
      check_figure(place + ", bytes", benchmark.bytes.value_or(0));
      check_figure(place + ", flops", benchmark.flops.value_or(0));
      for (const BenchmarkRepetition& repetition : benchmark.repetitions) check_repetition(place, repetition);
    }
  }

  [[noreturn]] void fail(std::string_view place, std::string_view problem) const {
    throw InputError(fmt::format("{}: at {}: {}", file_, place, problem));
  }

  void check_between(std::string_view place, std::int64_t value, std::int64_t low = 0,
                     std::int64_t high = kMaxTimeNs) const {
    if (value < low || value > high) fail(place, fmt::format("{} is not between {} and {}", value, low, high));
  }

  void check_time(std::string_view place, double ns) const {
    if (!(ns >= 0 && ns <= static_cast<double>(kMaxTimeNs))) fail(place, fmt::format("{} is no time", ns));
  }

  void check_figure(std::string_view place, double value) const {
    if (!std::isfinite(value)) fail(place, fmt::format("{} is not a finite number", value));
  }

  void check_name(std::string_view place, const std::string& name) const {
    if (name.size() > kMaxNameBytes) fail(place, fmt::format("a name of over {} MiB", kMaxNameBytes >> 20));
  }

  template <class Table>
  void check_table(std::string_view table_name, const Table& table) const {
    if (table.size() > std::numeric_limits<Index>::max()) fail(table_name, "too many rows");
    Table::columns(table, [&]<class Value>(std::string_view name, const std::vector<Value>& column) {
      const std::string place = fmt::format("timeline.{}.{}", table_name, name);
      if (column.size() != table.size()) {
        fail(place, fmt::format("{} values, but the table's first column has {}", column.size(), table.size()));
      }
      if constexpr (std::is_same_v<Value, std::int64_t>) {
        if (name == "start_ns" || name == "time_ns") check_column(place, column, -kMaxTimeNs);
        if (name == "duration_ns" || name == "filtered_ns") check_column(place, column, 0);
        if (name.ends_with("bytes") || name.ends_with("_ppm")) check_column(place, column, kNone);
        if (name == "sequence") check_column(place, column, kNone);
      }
    });
  }

  /// Columns that cannot fall below kNone are amounts, which analyses add up.
  void check_column(const std::string& place, const std::vector<std::int64_t>& column, std::int64_t low) const {
    std::int64_t sum = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (column[row] < low || column[row] > kMaxTimeNs) {
        check_between(fmt::format("{}[{}]", place, row), column[row], low, kMaxTimeNs);
      }
      if (low >= kNone) sum += column[row];
      if (sum > kLargestSum) fail(place, "the values add up to more than 2^62");
    }
  }

  void check_indexes(Reference reference, std::span<const Index> indexes, std::size_t size) const {
    for (std::size_t row = 0; row < indexes.size(); ++row) {
      const Index index = indexes[row];
      if (index == kNone ? reference.may_be_none : index >= 0 && static_cast<std::size_t>(index) < size) continue;
      fail(indexes.size() > 1 ? fmt::format("{}[{}]", reference.place, row) : reference.place,
           index == kNone ? "an index is missing" : fmt::format("index {} is outside a list of {}", index, size));
    }
  }

  void check_work(std::string_view place, const Work& work) const {
    check_name(place, work.name);
    check_between(place, work.copies, 0, kLargestCount);
    if (work.shape) check_shape(place, *work.shape);
  }

  void check_shape(std::string_view place, const LaunchShape& shape) const {
    for (std::size_t axis = 0; axis < shape.grid.size(); ++axis) {
      check_between(place, shape.grid[axis], 0, axis == 0 ? 2 * kLargestCount + 1 : kLargestCount);
      check_between(place, shape.block[axis], 0, 1 << 16);
    }
    std::int64_t blocks = 0;
    if (__builtin_mul_overflow(shape.grid[0] * shape.grid[1], shape.grid[2], &blocks)) fail(place, "too large a grid");
    for (const auto& amount : {shape.registers, shape.shared_bytes, shape.local_bytes}) {
      check_between(place, amount.value_or(0), 0, kLargestCount);
    }
  }

  void check_series(std::string_view place, const Series& series) const {
    check_between(place, series.count, 0, kLargestCount);
    check_time(place, series.median);
    for (const auto& value : {series.trimmed_mean, series.min, series.p25, series.p75, series.max})
      check_time(place, value.value_or(0));
    for (const double value : series.values) check_time(place, value);
  }

  void check_repetition(const std::string& place, const BenchmarkRepetition& repetition) const {
    check_between(place, repetition.start_ns, -kMaxTimeNs, kMaxTimeNs);
    for (const auto& [name, series] : repetition.metrics) check_series(fmt::format("{}, {}", place, name), series);
    for (const auto& [name, time] : repetition.controls) check_time(fmt::format("{}, control {}", place, name), time);
    for (const auto& [name, value] : repetition.counters) check_figure(fmt::format("{}, {}", place, name), value);
    for (const Phase& phase : repetition.phases) {
      for (const auto& [name, series] : phase.metrics) check_series(fmt::format("{}, {}", place, phase.name), series);
    }
    std::int64_t operations = 0, bytes = 0;
    for (const WorkTotal& total : repetition.work) {
      check_work(place, total.work);
      check_between(place + ", work[].count", total.count, 0, kLargestCount);
      check_between(place + ", work[].bytes", total.bytes, kNone);
      operations += total.count * total.work.copies;
      bytes += total.bytes;
      if (operations > kMaxTimeNs || bytes > kMaxTimeNs) fail(place, "an iteration's work adds up to more than 2^53");
      check_series(place, total.time_ns);
    }
  }

  std::string_view file_;
};

}  // namespace

void check_run(const Run& run, std::string_view file) { RunChecker(file).check(run); }

}  // namespace gpuwork
