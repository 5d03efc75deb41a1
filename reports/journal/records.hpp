// The records of a journal, and their layout.
//
//   file    = magic[8] version:u32 created_unix_ns:i64 block*        (little-endian)
//   block   = size:u32 crc32:u32 record*                             (the checksum covers the records)
//   record  = position in `Record`:u8, then its `fields` in order
//
// Integers are zigzag varints. A Time or Correlation is the difference from the one before it in the file. A Text is
// the number of an earlier text, or 0 followed by a size and the bytes of a new one. A Real is the 8 bytes of a double.
// Journals of every version must stay readable: only append to `Record`, and never change a record's fields. A reader
// refuses a record that it does not know, so a new one needs no new version.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>
#include <variant>

#include "reports/model/types.hpp"

namespace gpuwork::journal {

inline constexpr std::string_view kMagic = "GPUWORKJ";
inline constexpr std::uint32_t kVersion = 1;
inline constexpr std::size_t kFileHeaderBytes = 20;
inline constexpr std::size_t kBlockHeaderBytes = 8;
inline constexpr std::size_t kMaxBlockBytes = 256 << 20;

inline constexpr std::string_view kFileSuffix = ".gwj";
/// Starts the name of the supervising process's file. A measured process's starts with its host and pid.
inline constexpr std::string_view kSupervisorStem = "_run";
/// Start the names of the files with the GPUs' readings, and of those from the pass that counts. Each of their records
/// stands by itself, so they have no End.
inline constexpr std::string_view kReadingsStem = "_gpus";
inline constexpr std::string_view kCountersStem = "_counters";
/// Stands between a process's part of a segment's name and its number.
inline constexpr std::string_view kSegmentMark = ".segment";
/// Added to the name of a file that could not be written any further, which is all that a full disk allows.
inline constexpr std::string_view kFailedSuffix = ".failed";

/// On the wall clock, which is also CUPTI's.
struct Time {
  std::int64_t unix_ns = 0;
};

inline Time now() { return {std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count()}; }

/// Links GPU work to its API call; 0 is none. CUPTI's ids have 32 bits: the decoder counts on where they wrap.
struct Correlation {
  std::int64_t id = 0;
};

/// Does not own its bytes. The decoder gives equal texts mostly equal numbers, from 1, for readers to cache by.
struct Text {
  std::string_view view;
  std::uint32_t number = 0;
};

struct Real {
  double value = 0;
};

/// Where and when a GPU operation ran. The ids are CUDA's, within the process.
struct Place {
  Time start;
  Ns duration_ns = 0;
  std::int64_t device = 0, context = 0, stream = 0;
  Correlation launch;
  bool in_graph = false;
  static void fields(auto& r, auto& io) {
    io(r.start, r.duration_ns, r.device, r.context, r.stream, r.launch, r.in_graph);
  }
};

struct Kernel {
  Place place;
  Text name;  ///< Mangled.
  std::array<std::int64_t, 3> grid{}, block{};
  std::int64_t registers = 0, shared_bytes = 0, local_bytes = 0;
  static void fields(auto& r, auto& io) {
    Place::fields(r.place, io);
    io(r.name, r.grid[0], r.grid[1], r.grid[2], r.block[0], r.block[1], r.block[2], r.registers, r.shared_bytes,
       r.local_bytes);
  }
};

struct Copy {
  Place place;
  CopyKind kind = CopyKind::unknown;
  MemoryKind source = MemoryKind::unknown, destination = MemoryKind::unknown;
  std::int64_t bytes = 0, copies = 1, source_device = kNone, destination_device = kNone;
  static void fields(auto& r, auto& io) {
    Place::fields(r.place, io);
    io(r.kind, r.source, r.destination, r.bytes, r.copies, r.source_device, r.destination_device);
  }
};

struct Memset {
  Place place;
  MemoryKind target = MemoryKind::unknown;
  std::int64_t bytes = 0;
  static void fields(auto& r, auto& io) {
    Place::fields(r.place, io);
    io(r.target, r.bytes);
  }
};

struct Graph {
  Place place;
  static void fields(auto& r, auto& io) { Place::fields(r.place, io); }
};

struct Call {
  Time start;
  Ns duration_ns = 0;
  Correlation correlation;
  Text name;
  std::int64_t thread = 0, result = 0;
  static void fields(auto& r, auto& io) { io(r.start, r.duration_ns, r.correlation, r.name, r.thread, r.result); }
};

/// Apart from its end, so that a crash keeps the ranges that were open. A mark has no end.
struct RangeStart {
  Time time;
  std::int64_t id = 0, thread = 0;
  Text name, domain;
  RangeScope scope = RangeScope::thread;
  static void fields(auto& r, auto& io) { io(r.time, r.id, r.thread, r.name, r.domain, r.scope); }
};

struct RangeEnd {
  Time time;
  std::int64_t id = 0;
  static void fields(auto& r, auto& io) { io(r.time, r.id); }
};

/// Unlike CUPTI's activity records, this and Wait are in the program's order: a wait is for the event's latest record.
struct EventRecord {
  Correlation call;
  std::int64_t context = 0, stream = kNone, event = 0;  ///< Context 0 is not known.
  static void fields(auto& r, auto& io) { io(r.call, r.context, r.stream, r.event); }
};

struct Wait {
  Correlation call;
  WaitKind kind = WaitKind::host_on_device;
  std::int64_t context = 0, stream = kNone, event = 0;
  static void fields(auto& r, auto& io) { io(r.call, r.kind, r.context, r.stream, r.event); }
};

struct Allocation {
  Time time;
  Correlation call;
  bool released = false;
  MemoryKind memory = MemoryKind::unknown;
  std::int64_t address = 0, bytes = 0, device = 0, context = 0;
  static void fields(auto& r, auto& io) {
    io(r.time, r.call, r.released, r.memory, r.address, r.bytes, r.device, r.context);
  }
};

struct Overhead {
  Time start;
  Ns duration_ns = 0;
  Text name;
  std::int64_t thread = kNone;
  static void fields(auto& r, auto& io) { io(r.start, r.duration_ns, r.name, r.thread); }
};

struct Context {
  Time time;
  std::int64_t id = 0, device = 0;
  bool destroyed = false;
  static void fields(auto& r, auto& io) { io(r.time, r.id, r.device, r.destroyed); }
};

struct Gpu {
  std::int64_t id = 0;
  Text name, uuid, compute_capability;
  static void fields(auto& r, auto& io) { io(r.id, r.name, r.uuid, r.compute_capability); }
};

struct GpuAttribute {
  std::int64_t id = 0;
  Text key;
  std::int64_t value = 0;
  static void fields(auto& r, auto& io) { io(r.id, r.key, r.value); }
};

/// The first record of a measured process. The file of the process that supervises the run has none.
struct ProcessStart {
  std::int64_t pid = 0, repetition = 0;
  Text host, program;
  static void fields(auto& r, auto& io) { io(r.pid, r.repetition, r.host, r.program); }
};

/// A later one replaces an earlier one.
struct ThreadState {
  std::int64_t id = 0;
  Text name;
  Ns cpu_ns = 0;
  static void fields(auto& r, auto& io) { io(r.id, r.name, r.cpu_ns); }
};

struct Version {
  Text library, version;
  static void fields(auto& r, auto& io) { io(r.library, r.version); }
};

struct Variable {
  Text name, value;
  static void fields(auto& r, auto& io) { io(r.name, r.value); }
};

/// The process has begun to use CUDA. Until then, a missing end loses no GPU work.
struct CudaStart {
  static void fields(auto& /*r*/, auto& /*io*/) {}
};

/// Written only by a process that is not traced throughout; its first says whether it starts inside a window.
struct WindowEdge {
  Time time;
  bool open = false;
  static void fields(auto& r, auto& io) { io(r.time, r.open); }
};

struct Loss {
  Text cause;  ///< One of `loss`.
  std::int64_t count = 1;
  static void fields(auto& r, auto& io) { io(r.cause, r.count); }
};

struct Warning {
  Text text;
  static void fields(auto& r, auto& io) { io(r.text); }
};

/// A part of the run that is not timeline, in the form of reports/formats/json/run_json.hpp.
struct Document {
  Text json;
  static void fields(auto& r, auto& io) { io(r.json); }
};

/// The benchmark that the process is in from here on; empty for none.
struct RunningRow {
  Text name;
  static void fields(auto& r, auto& io) { io(r.name); }
};

struct End {
  Time time;
  static void fields(auto& r, auto& io) { io(r.time); }
};

/// From NVML, of any GPU of the machine: a key of `attribute` or a reading of `health`.
struct GpuFact {
  Text uuid, key;
  std::int64_t value = 0;
  static void fields(auto& r, auto& io) { io(r.uuid, r.key, r.value); }
};

/// A row of Telemetry, of any GPU of the machine.
struct GpuState {
  Time time;
  Text uuid;
  std::int64_t sm_clock_mhz = kNone, memory_clock_mhz = kNone, power_mw = kNone, temperature_c = kNone;
  std::int64_t throttle_reasons = kNone;
  static void fields(auto& r, auto& io) {
    io(r.time, r.uuid, r.sm_clock_mhz, r.memory_clock_mhz, r.power_mw, r.temperature_c, r.throttle_reasons);
  }
};

/// Of the file's next CountedLaunch, so that a launch whose values are cut short does not count.
struct CounterValue {
  Text name;
  Real value;
  static void fields(auto& r, auto& io) { io(r.name, r.value); }
};

struct CountedLaunch {
  Text row, kernel;  ///< The kernel is demangled.
  /// Only the memory counters, from one run on a clean cache. Before a replayed run CUPTI restores the kernel's
  /// outputs, and the cache writes the last of that back while the counters run.
  bool cold = false;
  static void fields(auto& r, auto& io) { io(r.row, r.kernel, r.cold); }
};

/// Why something was not counted, with the remedy.
struct CounterProblem {
  Text text;
  static void fields(auto& r, auto& io) { io(r.text); }
};

/// From the supervisor.
struct CounterPassEnd {
  Text kernels;  ///< CounterSettings::kernels
  static void fields(auto& r, auto& io) { io(r.kernels); }
};

/// A context that has only some of its GPU's multiprocessors. It may follow the work that ran in it.
struct GreenContext {
  std::int64_t id = 0, multiprocessors = 0;
  static void fields(auto& r, auto& io) { io(r.id, r.multiprocessors); }
  /// CUPTI counts them in 16 bits.
  static bool is_size(std::int64_t count) { return count > 0 && count <= UINT16_MAX; }
};

/// A floating-point argument of a launch, as a hash of its value. Those of one launch come in their order.
struct Coefficient {
  Correlation call;
  std::int64_t hash = 0;
  static void fields(auto& r, auto& io) { io(r.call, r.hash); }
};

/// From the supervisor, before its End: the names of the journal's other files, each followed by a slash.
struct FileList {
  Text names;
  static void fields(auto& r, auto& io) { io(r.names); }
};

/// A kernel whose blocks run in clusters.
struct ClusteredKernel : Kernel {
  std::array<std::int64_t, 3> cluster{};
  static void fields(auto& r, auto& io) {
    Kernel::fields(r, io);
    io(r.cluster[0], r.cluster[1], r.cluster[2]);
  }
};

/// Work without valid times, in a process with windows. It is a loss only if it was launched in one.
struct UntimedWork {
  Correlation launch;
  Text cause;  ///< One of `loss`.
  static void fields(auto& r, auto& io) { io(r.launch, r.cause); }
};

/// The process is about to become another program, so its file is whole without an End; or that has failed.
struct Exec {
  Time time;
  bool failed = false;
  static void fields(auto& r, auto& io) { io(r.time, r.failed); }
};

/// A stack is a frame inside a shorter stack, whose record came earlier. Their ids count from 1, and 0 is none.
struct PythonStack {
  std::int64_t id = 0, parent = 0;
  Text file, function;
  std::int64_t line = 0;
  static void fields(auto& r, auto& io) { io(r.id, r.parent, r.file, r.function, r.line); }
};

/// The same for native code, which the reader names. The address is one inside the call, as the binary was linked.
struct NativeStack {
  std::int64_t id = 0, parent = 0;
  Text binary, stamp;  ///< The stamp tells whether the file is still the same: see `stamp_of_file`.
  std::int64_t address = 0;
  static void fields(auto& r, auto& io) { io(r.id, r.parent, r.binary, r.stamp, r.address); }
};

struct CallStack {
  Correlation call;
  std::int64_t stack = 0;
  static void fields(auto& r, auto& io) { io(r.call, r.stack); }
};

/// The frames that made a graph's node, from inside those that made the graph. It follows the node's work.
struct NodeStack {
  Time start;
  Correlation launch;
  std::int64_t stack = 0;
  static void fields(auto& r, auto& io) { io(r.start, r.launch, r.stack); }
};

struct HostSample {
  Time start;
  Ns duration_ns = 0;
  std::int64_t thread = 0, stack = 0;
  static void fields(auto& r, auto& io) { io(r.start, r.duration_ns, r.thread, r.stack); }
};

/// A counted launch that is told from others of its name. What is not known is kNone, and no cluster is 0.
struct CountedShape : CountedLaunch {
  std::array<std::int64_t, 3> grid{}, block{}, cluster{};
  std::int64_t registers = kNone, shared_bytes = kNone;
  std::int64_t variant = 0;  ///< As in KernelCounters.
  static void fields(auto& r, auto& io) {
    CountedLaunch::fields(r, io);
    io(r.grid[0], r.grid[1], r.grid[2], r.block[0], r.block[1], r.block[2], r.cluster[0], r.cluster[1], r.cluster[2],
       r.registers, r.shared_bytes, r.variant);
  }
};

/// A row of LiveSamples, of any GPU that CUDA shows.
struct LiveSample {
  Time start;
  Ns duration_ns = 0;
  Text uuid;
  std::array<std::int64_t, 6> values{};
  static void fields(auto& r, auto& io) {
    io(r.start, r.duration_ns, r.uuid, r.values[0], r.values[1], r.values[2], r.values[3], r.values[4], r.values[5]);
  }
};

/// A warning about the live counters of one GPU, or without a UUID of all. It matters only if the run uses that GPU.
struct LiveProblem {
  Text uuid, text;
  bool lost = false;  ///< Samples are missing because of it.
  static void fields(auto& r, auto& io) { io(r.uuid, r.text, r.lost); }
};

/// The DWARF line table of a module of GPU code, with the addresses that InstructionValue uses.
struct ModuleLines {
  std::int64_t module = 0;
  Text table;
  static void fields(auto& r, auto& io) { io(r.module, r.table); }
};

/// Values of one name and instruction add up.
struct InstructionValue {
  std::int64_t module = 0;
  Text function;             ///< Mangled.
  std::int64_t address = 0;  ///< Of the function, in the module's lines; 0 if it has none.
  std::int64_t offset = 0;
  Text name;
  std::int64_t value = 0;
  static void fields(auto& r, auto& io) { io(r.module, r.function, r.address, r.offset, r.name, r.value); }
};

/// Its name is a stall reason.
struct InstructionSamples : InstructionValue {};

/// Of the file's next PatchedLaunch. Its name is one of `instruction_count`.
struct InstructionCount : InstructionValue {};

/// A launch whose instructions were counted.
struct PatchedLaunch : CountedShape {};

/// A call of NCCL's, as its NVTX payload describes it. The values are those of a row of Collectives.
struct CollectiveCall {
  Time time;
  std::int64_t thread = 0;
  Text group;
  CollectiveKind kind = CollectiveKind::barrier;
  std::int64_t sequence = kNone, bytes = kNone, ranks = kNone;
  static void fields(auto& r, auto& io) { io(r.time, r.thread, r.group, r.kind, r.sequence, r.bytes, r.ranks); }
};

/// In a module's code, a call of the subroutine in [first, end). It follows the module's lines, and has their
/// addresses.
struct SubroutineCall {
  std::int64_t module = 0, address = 0, first = 0, end = 0;
  static void fields(auto& r, auto& io) { io(r.module, r.address, r.first, r.end); }
};

/// The first record of a segment, which is one of a process's files under `watch`. They count from 0. The next
/// `repeated` records are known from earlier segments.
struct SegmentStart {
  Time time;
  std::int64_t number = 0, repeated = 0;
  static void fields(auto& r, auto& io) { io(r.time, r.number, r.repeated); }
};

/// The last record of a segment, unless it has the process's End.
struct SegmentEnd {
  Time time;
  static void fields(auto& r, auto& io) { io(r.time); }
};

/// A segment's process was still running then.
struct SignOfLife {
  Time time;
  static void fields(auto& r, auto& io) { io(r.time); }
};

/// The first work of a stream that had not ended when it was `seen`, and of whose end there was no sign when it was
/// `noticed`. Its start is the earliest that it can have had.
struct StuckWork {
  std::int64_t id = 0;
  Place place;
  Time seen, noticed;
  WorkKind kind = WorkKind::kernel;
  Text name, next;          ///< Mangled. The second is of the work behind it.
  std::int64_t behind = 0;  ///< Operations that were queued on its stream.
  std::int64_t stack = 0;   ///< As in NodeStack.
  static void fields(auto& r, auto& io) {
    Place::fields(r.place, io);
    io(r.id, r.seen, r.noticed, r.kind, r.name, r.next, r.behind, r.stack);
  }
};

/// Where a thread was when the latest StuckWork was noticed.
struct StuckThread {
  std::int64_t thread = 0, stack = 0;
  Text function;  ///< Of the driver, or empty if it was in none.
  static void fields(auto& r, auto& io) { io(r.thread, r.stack, r.function); }
};

/// It had ended by then. If that bounds its time, a record of the work comes before this one.
struct StuckEnd {
  std::int64_t id = 0;
  Time time;
  static void fields(auto& r, auto& io) { io(r.id, r.time); }
};

/// Under `--graphs sample`, which of a process's graphs a call launches. They count from 1.
struct GraphReplay {
  Correlation call;
  std::int64_t graph = 0;
  static void fields(auto& r, auto& io) { io(r.call, r.graph); }
};

using Record =
    std::variant<Kernel, Copy, Memset, Graph, Call, RangeStart, RangeEnd, EventRecord, Wait, Allocation, Overhead,
                 Context, Gpu, GpuAttribute, ProcessStart, ThreadState, Version, Variable, CudaStart, WindowEdge, Loss,
                 Warning, Document, RunningRow, End, GpuFact, GpuState, CounterValue, CountedLaunch, CounterProblem,
                 CounterPassEnd, GreenContext, Coefficient, FileList, ClusteredKernel, UntimedWork, Exec, PythonStack,
                 NativeStack, CallStack, NodeStack, HostSample, CountedShape, LiveSample, LiveProblem, ModuleLines,
                 InstructionSamples, InstructionCount, PatchedLaunch, CollectiveCall, SubroutineCall, SegmentStart,
                 SegmentEnd, SignOfLife, StuckWork, StuckThread, StuckEnd, GraphReplay>;

/// Takes records from any thread. It must copy their texts before it returns.
class Sink {
 public:
  virtual void write(const Record& record) = 0;

 protected:
  ~Sink() = default;
};

}  // namespace gpuwork::journal
