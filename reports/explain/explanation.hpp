// Where a run's time went, and which changes would save the most. docs/explaining.md defines each figure.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/measure/code_lines.hpp"
#include "reports/measure/step_summary.hpp"
#include "reports/measure/work_summary.hpp"
#include "reports/model/intervals.hpp"

namespace gpuwork {

enum class IdleCause : std::uint8_t {
  host,              ///< The host had not launched yet, and was long in code of its own.
  between_launches,  ///< The same, in the short pauses between calls.
  launch,            ///< In a launch call, on the way to the GPU, or between two queued operations.
  staging,           ///< In a copy of pageable memory.
  copy_call,         ///< In another copy call.
  allocation,
  loading,
  synchronization,  ///< The host was still in a wait.
  stream_wait,
  tracing,
  other_work,  ///< Only in a range: the GPU ran work from outside it.
  unknown,
  migration,      ///< A page fault in managed memory was served.
  host_function,  ///< The stream waited for a function of the host.
};
template <>
inline constexpr auto kNames<IdleCause> = std::to_array<std::string_view>(
    {"host", "between_launches", "launch", "staging", "copy_call", "allocation", "loading", "synchronization",
     "stream_wait", "tracing", "other_work", "unknown", "migration", "host_function"});

enum class Limiter : std::uint8_t { compute, transfer, launches, waiting, communication };
template <>
inline constexpr auto kNames<Limiter> = std::to_array<std::string_view>({"compute", "transfer", "launches", "waiting",
                                                                         "communication"});

/// A time for each value of an enumeration.
template <class Enum>
struct TimesBy {
  std::array<Ns, kNames<Enum>.size()> ns{};

  Ns& operator[](Enum key) { return ns[static_cast<std::size_t>(key)]; }
  Ns operator[](Enum key) const { return ns[static_cast<std::size_t>(key)]; }
  void add(const TimesBy& other, Ns sign = 1) {
    for (std::size_t i = 0; i < ns.size(); ++i) ns[i] += sign * other.ns[i];
  }
  [[nodiscard]] Ns total() const {
    Ns sum = 0;
    for (const Ns part : ns) sum += part;
    return sum;
  }
  [[nodiscard]] Enum largest() const {
    std::size_t best = 0;
    for (std::size_t i = 1; i < ns.size(); ++i) best = ns[i] > ns[best] ? i : best;
    return static_cast<Enum>(best);
  }
  bool operator==(const TimesBy&) const = default;
};

struct IdleTimes : TimesBy<IdleCause> {
  TimesBy<IdleCause> in_reads;  ///< The part of each in which the host was in a download of a few numbers.

  void add(const IdleTimes& other, Ns sign = 1) {
    TimesBy::add(other, sign);
    in_reads.add(other.in_reads, sign);
  }
};

/// `idle_ns` sums to the split's idle time.
struct TimeAccount : Totals {
  IdleTimes idle_ns;

  void merge(const TimeAccount& other) {
    Totals::merge(other);
    idle_ns.add(other.idle_ns);
  }
};

struct Bottleneck {
  Limiter limit = Limiter::compute;
  TimesBy<Limiter> time_ns;  ///< With `tracer_ns`, they sum to the span.
  bool of_steps = false;     ///< Of the steps after warm-up, and not of the whole run.
  Ns tracer_ns = 0;
  std::string text;         ///< "Limited by kernels: they run for 81% of the time."
  bool is_unknown = false;  ///< For most of the time, the trace does not show what the GPU waits for.
};

struct Saving {
  Ns ns = 0;
  double share = 0;               ///< Of the time that was replayed.
  std::optional<Ns> per_step_ns;  ///< The mean,
  double step_share = 0;          ///< and its share of the mean step.
  bool is_of_steps = false;       ///< The steps hold most of it, and not just a few of them.
};

struct CitedLine : CodeLine {
  double share = 0;
  bool before = false;    ///< The host was not seen there. The time lies before the line's call,
  bool launched = false;  ///< or between that and its work.
};

struct Callee {
  std::string file, function;
};

/// The user's code behind a finding or a gap.
struct Origin {
  std::vector<CitedLine> lines;     ///< By falling share. Empty if none stands out.
  std::optional<Callee> callee;     ///< The library's function that the first line was mostly sampled in.
  bool garbage_collection = false;  ///< It took most of the time.
};

struct HostTotals {
  std::int64_t wait_count = 0;
  Ns wait_ns = 0;  ///< The host is in a call that blocks.
  Ns idle_ns = 0;  ///< Of the GPUs.
};

struct LineTotals : Totals, HostTotals {
  void merge(const LineTotals& other) {
    Totals::merge(other);
    wait_count += other.wait_count;
    wait_ns += other.wait_ns;
    idle_ns += other.idle_ns;
  }
  [[nodiscard]] Ns gpu_and_idle_ns() const { return gpu_ns() + idle_ns; }
};

struct LineSummary : LineTotals {
  CodeLine where;
};

struct LineSummaries {
  std::vector<LineSummary> rows;           ///< By falling GPU and idle time.
  std::optional<LineTotals> without_line;  ///< None if the run has no stacks.
  bool with_idle_time = true;
};

struct Finding {
  std::string rule;
  std::string benchmark;  ///< If there is one, the saving is per iteration.
  Saving traced;
  std::optional<Saving> untraced;  ///< Of a recording.
  bool at_most = false;            ///< The saving is an upper bound,
  bool at_least = false;           ///< or a lower one.
  std::string title, evidence, advice;

  /// The place on the timeline: the longest of the operations that the change touches, and its range.
  Index device = kNone;
  Interval place;
  std::string range;
  std::vector<Index> operations;  ///< The first thousand of them.
  Origin origin;

  /// The one that ranks it, and that people are told.
  [[nodiscard]] const Saving& saving() const { return untraced ? *untraced : traced; }
};

struct Gap {
  Index device = kNone;
  Interval time;
  IdleCause cause = IdleCause::unknown;  ///< The largest.
  std::string next;                      ///< The work that ended it.
  std::vector<std::string> ranges;       ///< That the launching thread was in for most of it, outermost first.
  Origin origin;
};

struct DeviceAccount {
  Index device = kNone;
  TimeAccount account;
};

enum class PhaseKind : std::uint8_t { startup, steady, end };
template <>
inline constexpr auto kNames<PhaseKind> = std::to_array<std::string_view>({"startup", "steady", "end"});

enum class StartupCause : std::uint8_t { before_cuda, host, loading, allocation, copies, tuning, first_runs };
template <>
inline constexpr auto kNames<StartupCause> =
    std::to_array<std::string_view>({"before_cuda", "host", "loading", "allocation", "copies", "tuning", "first_runs"});

struct RunPhase {
  PhaseKind kind = PhaseKind::steady;
  Interval time;
  std::optional<StartupCause> cause;  ///< Of a start-up, the largest,
  std::optional<Ns> cause_ns;         ///< and its time.
};

/// The run without its start-up and its end; or all of it, if it has no steps.
struct SteadyState {
  std::vector<DeviceAccount> devices;  ///< The idle time that tracing is estimated to cause is the tracer's.
  std::vector<KernelSummary> kernels;
  std::vector<Gap> gaps;
  LineSummaries lines;
};

struct TracerCost {
  double share = 0;             ///< Of the steady state's time.
  bool measured = false;        ///< The rates are this machine's, and not assumed.
  bool of_graph_nodes = false;  ///< Most of the work is graphs that were traced by node.
};

struct BenchmarkAccount {
  std::int64_t iterations = 0;  ///< Those in the timeline. The account is their sum.
  TimeAccount account;
  std::optional<Bottleneck> bottleneck;
};

struct PathShare {
  std::string name;
  WorkKind kind = WorkKind::kernel;
  std::int64_t count = 0;
  Ns ns = 0;
};

/// `work` and `between_ns` sum to `length_ns`.
struct CriticalPath {
  Ns length_ns = 0;
  std::vector<PathShare> work;  ///< By falling time.
  IdleTimes between_ns;
  std::vector<Index> operations;  ///< In order of time.
};

/// What the critical path and the findings cover.
struct ReplayScope {
  Interval time;
  std::int64_t operations = 0;
  std::string note;  ///< A sentence, where that is not the whole run.
};

struct DeviceLoad {
  Index device = kNone;
  std::optional<std::int64_t> rank;
  Ns work_ns = 0;     ///< Busy, but not in communication alone.
  Ns waited_ns = 0;   ///< In collectives, for the last to arrive.
  Ns held_up_ns = 0;  ///< What the others waited, on average, where this one came last.
  std::int64_t last_count = 0;
};

struct PeerTraffic {
  Index source = kNone, destination = kNone;
  std::int64_t count = 0, bytes = 0;
  Ns ns = 0;
};

struct Balance {
  std::vector<DeviceLoad> devices;
  double imbalance = 0;  ///< The most work over the mean, less 1.
  Ns any_busy_ns = 0, all_busy_ns = 0;
  std::int64_t collectives = 0;
  std::optional<std::size_t> late;  ///< Into `devices`.
};

/// time = fixed_ns + ns_per_unit * size
struct CostLine {
  double fixed_ns = 0, ns_per_unit = 0;
  std::optional<double> ns_per_byte;
  double worst_error = 0;  ///< Relative, at the measured sizes.

  /// Caches and launch costs can bend the times so far that a line says nothing.
  [[nodiscard]] bool fits() const { return worst_error <= 0.25; }
};

struct Crossover {
  std::string kind;  ///< "gpu_over_cpu" or "fill_over_upload"
  CostLine rival;
  std::string outcome;               ///< "from", "always" or "never"
  std::optional<std::int64_t> size;  ///< For "from".
  bool extrapolated = false;
};

struct SizeSweep {
  std::string name;       ///< The rows' name without the size.
  std::string parameter;  ///< "n" or "bytes"
  std::int64_t rows = 0, smallest = 0, largest = 0;
  CostLine cost;
  std::vector<Crossover> crossovers;
};

struct RunExplanation {
  std::optional<Bottleneck> bottleneck;  ///< None for benchmarks, which each have their own.
  std::vector<Finding> findings;         ///< By falling saving.
  std::vector<Finding> hints;            ///< What a trace cannot know to be possible.

  std::vector<DeviceAccount> devices;                                 ///< As Summary::devices.
  std::map<std::pair<std::string, std::string>, TimeAccount> ranges;  ///< By name and domain.
  std::map<std::string, BenchmarkAccount> benchmarks;
  std::map<std::string, std::string> kernel_ranges;  ///< The range that launches most of each kernel's time.
  std::vector<Gap> gaps;                             ///< The longest.
  LineSummaries lines;

  std::vector<RunPhase> phases;  ///< Of the replayed repetition; none without steps.
  std::optional<SteadyState> steady;
  std::optional<TracerCost> tracer;
  double stalled_share = 0;  ///< Of the steady state, in which kernels wait for page faults.
  std::optional<StepSummary> steps;
  std::optional<ReplayScope> replay;
  std::optional<CriticalPath> critical_path;
  std::optional<Balance> balance;
  std::vector<PeerTraffic> peer_copies;
  std::vector<SizeSweep> sweeps;
};

}  // namespace gpuwork
