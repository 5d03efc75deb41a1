// The timeline of a run: tables of columns, and the short lists that they point into.
//
// Times are nanoseconds from the run's start. Each table's `columns` is the one list of its columns, under the names
// that files use; generic code (see table.hpp) reads, writes, sorts and filters through it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/model/collectives.hpp"
#include "reports/model/intervals.hpp"
#include "reports/model/live_samples.hpp"
#include "reports/model/types.hpp"
#include "reports/model/work.hpp"

namespace gpuwork {

struct Thread {
  Index process = kNone;
  std::int64_t id = 0;
  std::string name;
  std::optional<Ns> cpu_ns;
  /// For PyTorch's autograd threads, the thread that calls `backward()`, whose ranges own their launches too. It is set
  /// by `normalize`, and not stored.
  Index caller = kNone;

  bool operator==(const Thread&) const = default;
};

/// CUDA's stream ids are unique only within a context, and context ids within a process.
struct Stream {
  Index process = kNone;
  Index device = kNone;
  std::int64_t context = 0;
  std::int64_t id = 0;  ///< kNone for unified-memory migrations, which run on no stream.
  /// Of its context, if that is a green one. kNone is the whole GPU, or not known.
  std::int64_t multiprocessors = kNone;

  auto operator<=>(const Stream&) const = default;
};

/// A place in the program's code. It holds no source text.
struct Frame {
  std::string file;       ///< The source file; for native code without debug information, the binary.
  std::int64_t line = 0;  ///< 0 is not known.
  std::string function;
  bool library = false;         ///< Of an installed package, the system or a compiler, and so not the user's own.
  bool whole_function = false;  ///< The line only identifies the function: the source says no more.

  [[nodiscard]] bool is_note(std::string_view note) const { return file.empty() && function == note; }
  auto operator<=>(const Frame&) const = default;
};

/// The function of a frame without a file, which a sample ends in while Python collects garbage.
inline constexpr std::string_view kGarbageCollection = "garbage collection";
/// The same for a call that a library's own thread makes while Python's thread is in the outer frames.
inline constexpr std::string_view kOnAWorker = "on a worker thread";

/// Call stacks, as a tree. A row stands for the stack that ends in its frame.
struct Stacks {
  std::vector<Index> frame;
  std::vector<Index> parent;  ///< The stack without that frame, which is an earlier row.

  static void columns(auto& table, auto&& visit) {
    visit("frame", table.frame);
    visit("parent", table.parent);
  }
  struct Row {
    Index frame = kNone, parent = kNone;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return frame.size(); }
  bool operator==(const Stacks&) const = default;
};

/// Where a launching thread was while it made no call. The samples of one thread do not overlap.
struct HostSamples {
  std::vector<Ns> start_ns, duration_ns;
  std::vector<Index> thread, stack;

  static void columns(auto& table, auto&& visit) {
    visit("start_ns", table.start_ns);
    visit("duration_ns", table.duration_ns);
    visit("thread", table.thread);
    visit("stack", table.stack);
  }
  struct Row {
    Ns start_ns = 0, duration_ns = 0;
    Index thread = kNone, stack = kNone;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return start_ns.size(); }
  [[nodiscard]] Interval time(std::size_t row) const { return {start_ns[row], start_ns[row] + duration_ns[row]}; }
  bool operator==(const HostSamples&) const = default;
};

/// Kernels, copies and memsets.
struct Operations {
  std::vector<Ns> start_ns, duration_ns;
  std::vector<Index> work, stream;
  std::vector<std::int64_t> bytes;  ///< kNone for kernels, and where the source does not say.
  std::vector<Index> call;          ///< The launch. All nodes of a graph launch share one. It may start after the work.
  std::vector<Index> range;         ///< The innermost range that owns the launch; set by `normalize`.
  /// That of the launch, which `normalize` fills in. A graph's node has the frames that captured it inside those.
  std::vector<Index> stack;

  static void columns(auto& table, auto&& visit) {
    visit("start_ns", table.start_ns);
    visit("duration_ns", table.duration_ns);
    visit("work", table.work);
    visit("stream", table.stream);
    visit("bytes", table.bytes);
    visit("call", table.call);
    visit("range", table.range);
    visit("stack", table.stack);
  }
  struct Row {
    Ns start_ns = 0, duration_ns = 0;
    Index work = kNone, stream = kNone;
    std::int64_t bytes = kNone;
    Index call = kNone, stack = kNone;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return start_ns.size(); }
  [[nodiscard]] Ns end_ns(std::size_t row) const { return start_ns[row] + duration_ns[row]; }
  [[nodiscard]] Interval time(std::size_t row) const { return {start_ns[row], end_ns(row)}; }
  bool operator==(const Operations&) const = default;
};

/// Calls of CUDA's runtime and driver API, named without version suffixes: "cudaLaunchKernel".
struct Calls {
  std::vector<Ns> start_ns, duration_ns;
  std::vector<Index> name, thread;
  std::vector<std::int32_t> result;  ///< CUDA's status code; 0 is success, kNone unknown.
  std::vector<Index> stack;

  static void columns(auto& table, auto&& visit) {
    visit("start_ns", table.start_ns);
    visit("duration_ns", table.duration_ns);
    visit("name", table.name);
    visit("thread", table.thread);
    visit("result", table.result);
    visit("stack", table.stack);
  }
  struct Row {
    Ns start_ns = 0, duration_ns = 0;
    Index name = kNone, thread = kNone;
    std::int32_t result = 0;
    Index stack = kNone;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return start_ns.size(); }
  [[nodiscard]] Ns end_ns(std::size_t row) const { return start_ns[row] + duration_ns[row]; }
  [[nodiscard]] Interval time(std::size_t row) const { return {start_ns[row], end_ns(row)}; }
  bool operator==(const Calls&) const = default;
};

/// NVTX ranges, other tools' annotations, and benchmark iterations and phases. They need not nest.
struct Ranges {
  std::vector<Ns> start_ns, duration_ns;
  std::vector<Index> name, domain, thread;  ///< The default domain is kNone.
  std::vector<RangeScope> scope;
  std::vector<Index> parent;  ///< The innermost range that holds this one whole; set by `normalize`.

  static void columns(auto& table, auto&& visit) {
    visit("start_ns", table.start_ns);
    visit("duration_ns", table.duration_ns);
    visit("name", table.name);
    visit("domain", table.domain);
    visit("thread", table.thread);
    visit("scope", table.scope);
    visit("parent", table.parent);
  }
  struct Row {
    Ns start_ns = 0, duration_ns = 0;
    Index name = kNone, domain = kNone, thread = kNone;
    RangeScope scope = RangeScope::thread;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return start_ns.size(); }
  [[nodiscard]] Ns end_ns(std::size_t row) const { return start_ns[row] + duration_ns[row]; }
  [[nodiscard]] Interval time(std::size_t row) const { return {start_ns[row], end_ns(row)}; }
  bool operator==(const Ranges&) const = default;
};

/// A range of this domain is one measured iteration, under its benchmark's name.
inline constexpr std::string_view kIterationDomain = "gpuwork.iteration";
/// A range of this domain is a named phase inside an iteration.
inline constexpr std::string_view kPhaseDomain = "gpuwork.phase";
/// In a report of a slow step, two ranges of this domain mark it and a usual one, from the end of the step before.
inline constexpr std::string_view kWatchDomain = "gpuwork.watch", kSlowStepRange = "slow step",
                                  kUsualStepRange = "usual step";

/// What each synchronising call waited for. Its time is that of the call.
struct Waits {
  std::vector<Index> call;
  std::vector<WaitKind> kind;
  std::vector<Index> stream;        ///< The stream that the host waits for, or that is made to wait.
  std::vector<Index> event_stream;  ///< For waits on an event: the stream that it was recorded on,
  std::vector<Index> event_call;    ///< and the call that recorded it.

  static void columns(auto& table, auto&& visit) {
    visit("call", table.call);
    visit("kind", table.kind);
    visit("stream", table.stream);
    visit("event_stream", table.event_stream);
    visit("event_call", table.event_call);
  }
  struct Row {
    Index call = kNone;
    WaitKind kind = WaitKind::host_on_device;
    Index stream = kNone, event_stream = kNone, event_call = kNone;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return call.size(); }
  bool operator==(const Waits&) const = default;
};

/// The floating-point arguments of a sample of the launches, in their order. Equal values have equal hashes.
struct Coefficients {
  std::vector<Index> call;
  std::vector<std::int64_t> hash;

  static void columns(auto& table, auto&& visit) {
    visit("call", table.call);
    visit("hash", table.hash);
  }
  struct Row {
    Index call = kNone;
    std::int64_t hash = 0;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return call.size(); }
  bool operator==(const Coefficients&) const = default;
};

/// Allocations and releases through CUDA. A release comes only after its allocation.
struct Allocations {
  std::vector<Ns> time_ns;
  std::vector<std::int64_t> bytes;
  std::vector<std::uint8_t> released;
  std::vector<MemoryKind> memory;
  std::vector<Index> process, device, call;

  static void columns(auto& table, auto&& visit) {
    visit("time_ns", table.time_ns);
    visit("bytes", table.bytes);
    visit("released", table.released);
    visit("memory", table.memory);
    visit("process", table.process);
    visit("device", table.device);
    visit("call", table.call);
  }
  struct Row {
    Ns time_ns = 0;
    std::int64_t bytes = 0;
    bool released = false;
    MemoryKind memory = MemoryKind::device;
    Index process = kNone, device = kNone, call = kNone;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return time_ns.size(); }
  bool operator==(const Allocations&) const = default;
};

/// Host time that CUPTI or the driver spent on themselves: "module loading", "function loading", "compiler",
/// "command buffer full", "buffer flush", "buffer request", "instrumentation", "resource", "unified memory set-up".
struct Overheads {
  std::vector<Ns> start_ns, duration_ns;
  std::vector<Index> name, thread;

  static void columns(auto& table, auto&& visit) {
    visit("start_ns", table.start_ns);
    visit("duration_ns", table.duration_ns);
    visit("name", table.name);
    visit("thread", table.thread);
  }
  struct Row {
    Ns start_ns = 0, duration_ns = 0;
    Index name = kNone, thread = kNone;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return start_ns.size(); }
  bool operator==(const Overheads&) const = default;
};

/// Readings of NVML. A value that the GPU does not give is kNone.
struct Telemetry {
  std::vector<Ns> time_ns;
  std::vector<Index> device;
  std::vector<std::int32_t> sm_clock_mhz, memory_clock_mhz, power_mw, temperature_c;
  std::vector<std::int64_t> throttle_reasons;  ///< NVML's bit mask

  static void columns(auto& table, auto&& visit) {
    visit("time_ns", table.time_ns);
    visit("device", table.device);
    visit("sm_clock_mhz", table.sm_clock_mhz);
    visit("memory_clock_mhz", table.memory_clock_mhz);
    visit("power_mw", table.power_mw);
    visit("temperature_c", table.temperature_c);
    visit("throttle_reasons", table.throttle_reasons);
  }
  struct Row {
    Ns time_ns = 0;
    Index device = kNone;
    std::int32_t sm_clock_mhz = kNone, memory_clock_mhz = kNone, power_mw = kNone, temperature_c = kNone;
    std::int64_t throttle_reasons = kNone;
  };
  Index add(const Row& row);
  [[nodiscard]] std::size_t size() const { return time_ns.size(); }
  bool operator==(const Telemetry&) const = default;
};

/// A stretch in which a process was traced. A process with none was traced throughout.
struct Window {
  Index process = kNone;
  Ns start_ns = 0, end_ns = 0;

  bool operator==(const Window&) const = default;
};

struct Timeline {
  std::vector<std::string> names;  ///< Of calls, ranges, domains and overheads.
  std::vector<Work> works;
  std::vector<Thread> threads;
  std::vector<Stream> streams;
  std::vector<Window> windows;
  std::vector<Frame> frames;

  Operations operations;
  Calls calls;
  Ranges ranges;
  Waits waits;
  Allocations allocations;
  Overheads overheads;
  Telemetry telemetry;
  LiveSamples live_samples;
  Coefficients coefficients;
  Stacks stacks;
  HostSamples host_samples;
  Collectives collectives;
  TraceEnds trace_ends;

  static void tables(auto& timeline, auto&& visit) {
    visit("operations", timeline.operations);
    visit("calls", timeline.calls);
    visit("ranges", timeline.ranges);
    visit("waits", timeline.waits);
    visit("allocations", timeline.allocations);
    visit("overheads", timeline.overheads);
    visit("telemetry", timeline.telemetry);
    visit("live_samples", timeline.live_samples);
    visit("coefficients", timeline.coefficients);
    visit("stacks", timeline.stacks);
    visit("host_samples", timeline.host_samples);
    visit("collectives", timeline.collectives);
    visit("trace_ends", timeline.trace_ends);
  }
  /// Points the columns that name calls at where those went.
  void repoint_calls(const std::vector<Index>& moved_to);
  /// The operation of a row of `collectives`, or kNone. The timeline must be normalized.
  [[nodiscard]] Index kernel_of_collective(std::size_t row) const;
  [[nodiscard]] const Work& work_of(std::size_t operation) const { return works[operations.work[operation]]; }
  [[nodiscard]] const Stream& stream_of(std::size_t operation) const { return streams[operations.stream[operation]]; }
  bool operator==(const Timeline&) const = default;
};

}  // namespace gpuwork
