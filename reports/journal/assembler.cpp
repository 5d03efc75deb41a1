#include "reports/journal/assembler.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "reports/base/error.hpp"
#include "reports/journal/allocation_pairs.hpp"
#include "reports/journal/between_windows.hpp"
#include "reports/journal/collective_links.hpp"
#include "reports/journal/demangle.hpp"
#include "reports/journal/file_places.hpp"
#include "reports/journal/fragments.hpp"
#include "reports/journal/graph_replays.hpp"
#include "reports/journal/links.hpp"
#include "reports/journal/ranks.hpp"
#include "reports/journal/stuck_works.hpp"
#include "reports/model/chip.hpp"
#include "reports/model/cupti_faults.hpp"
#include "reports/model/normalize.hpp"
#include "reports/model/range_name.hpp"
#include "reports/model/traced_stretches.hpp"

namespace gpuwork::journal {
namespace {

constexpr std::int64_t kMaxRepetitions = 1'000'000;

}  // namespace

/// Ids in records are those of one process. A GPU's description and a call may follow the work that refers to them,
/// so `finish` resolves those.
class Assembler::File final : public Sink {
 public:
  explicit File(Assembler& owner) : owner_(owner), run_(owner.run_), timeline_(run_.timeline) {}

  void write(const Record& record) override {
    if (repeated_ > 0 && !std::holds_alternative<SegmentStart>(record)) {
      --repeated_;
      return;
    }
    std::visit([this](const auto& typed) { add(typed); }, record);
  }

  FileState finish() {
    if (state_.process == kNone) return state_;
    link_operations();
    for (const auto& [operation, copy] : peer_copies_) timeline_.operations.work[operation] = work_of(copy);
    graph_replays_.mark(timeline_, launches_, owner_.works_);
    stacks_.finish(links_);
    stuck_.finish(waits_, [&](std::int64_t id) { return timeline_.threads[thread(id)].name; });
    finish_waits();
    for (const Coefficient& each : coefficients_) {
      if (const Index call = links_.find(each.call.id); call != kNone) timeline_.coefficients.add({call, each.hash});
    }
    finish_allocations();
    places_.finish(state_.process);
    for (const auto& [id, range] : open_ranges_) close_range(range, state_.last_time_ns);
    if (window_start_) timeline_.windows.push_back({state_.process, *window_start_, state_.last_time_ns});
    count_untimed_work();
    finish_collectives();
    return state_;
  }

 private:
  void add(const Kernel& kernel, const std::array<std::int64_t, 3>& cluster = {}) {
    const auto& [grid, block] = std::tie(kernel.grid, kernel.block);
    const auto [known, added] = kernels_.try_emplace(
        {kernel.name.number, grid[0], grid[1], grid[2], block[0], block[1], block[2], kernel.registers,
         kernel.shared_bytes, kernel.local_bytes, kernel.place.in_graph ? 1 : 0, cluster[0], cluster[1], cluster[2]});
    if (added) {
      LaunchShape shape{grid, block, kernel.registers, kernel.shared_bytes, kernel.local_bytes};
      if (cluster[0] > 0) shape.cluster = cluster;
      known->second =
          owner_.works_(Work{.name = demangled(kernel.name.view), .shape = shape, .in_graph = kernel.place.in_graph});
    }
    add_operation(kernel.place, known->second, kNone);
  }
  void add(const ClusteredKernel& kernel) { add(kernel, kernel.cluster); }
  void add(const Copy& copy) {
    const bool peers = copy.source_device != kNone;
    const Index operation = add_operation(copy.place, peers ? kNone : work_of(copy), copy.bytes);
    if (peers) peer_copies_.emplace_back(operation, copy);
  }
  void add(const Memset& memset) {
    Work work = memset_work(memset.target);
    work.in_graph = memset.place.in_graph;
    add_operation(memset.place, owner_.works_(work), memset.bytes);
  }
  void add(const Graph& graph) {
    const Index work = owner_.works_(Work{.kind = WorkKind::graph, .name = "graph"});
    const Index operation = add_operation(places_.on_a_gpu(graph.place), work, kNone);
    if (graph.place.launch.id == 0) owner_.launched_by_gpu_.push_back(operation);
  }
  void add(const UntimedWork& work) { untimed_.emplace_back(work.launch.id, work.cause.view); }
  void add(const Exec& exec) {
    since_origin(exec.time);
    state_.ended = !exec.failed;
  }
  void add(const Call& call) {
    links_.add(call.correlation.id,
               timeline_.calls.add({since_origin(call.start, call.duration_ns), call.duration_ns, name(call.name),
                                    thread(call.thread), static_cast<std::int32_t>(call.result)}));
  }
  void add(const RangeStart& start) {
    const Index range = timeline_.ranges.add({since_origin(start.time), 0, name(start.name),
                                              start.domain.view.empty() ? kNone : name(start.domain),
                                              thread(start.thread), start.scope});
    if (start.scope != RangeScope::instant) open_ranges_[start.id] = range;
  }
  void add(const RangeEnd& end) {
    if (const auto range = open_ranges_.extract(end.id)) close_range(range.mapped(), since_origin(end.time));
  }
  void add(const EventRecord& record) { events_[record.event] = record; }
  void add(const Wait& wait) {
    const auto event = events_.find(wait.event);
    waits_.emplace_back(wait, event == events_.end() ? EventRecord{} : event->second);
  }
  void add(const Coefficient& coefficient) { coefficients_.push_back(coefficient); }
  void add(const CollectiveCall& call) {
    if (call.ranks < kNone || call.ranks > INT32_MAX) throw InputError("a group's size is out of range");
    collectives_.push_back({thread(call.thread),
                            {.start_ns = since_origin(call.time),
                             .process = process_index(),
                             .group = name(call.group),
                             .kind = call.kind,
                             .sequence = call.sequence,
                             .bytes = call.bytes,
                             .ranks = static_cast<std::int32_t>(call.ranks)}});
  }
  void add(const PythonStack& stack) { stacks_.add(stack); }
  void add(const NativeStack& stack) { stacks_.add(stack); }
  void add(const CallStack& stack) { stacks_.add(stack); }
  void add(const NodeStack& node) {
    // Another thread's records may have come between the work and this one.
    constexpr std::size_t kLookBack = 4096;
    for (std::size_t back = 1; back <= std::min(kLookBack, launches_.size()); ++back) {
      const std::size_t i = launches_.size() - back;
      const auto operation = static_cast<Index>(first_operation_ + i);
      if (launches_[i] == node.launch.id && timeline_.operations.start_ns[operation] == since_origin(node.start))
        return stacks_.add_node(operation, node.stack);
    }
  }
  void add(const HostSample& sample) {
    const Ns start = since_origin(sample.start, sample.duration_ns);
    if (const Index stack = stacks_.find(sample.stack); stack != kNone)
      timeline_.host_samples.add({start, sample.duration_ns, thread(sample.thread), stack});
  }
  void add(const Allocation& allocation) { allocations_.push_back(allocation); }
  void add(const Overhead& overhead) {
    timeline_.overheads.add({since_origin(overhead.start, overhead.duration_ns), overhead.duration_ns,
                             name(overhead.name), overhead.thread == kNone ? kNone : thread(overhead.thread)});
  }
  void add(const Context& context) {
    places_.add(context);
    if (context.destroyed) allocations_.push_back({.time = context.time, .released = true, .context = context.id});
  }
  void add(const GreenContext& context) { places_.add(context); }
  void add(const Gpu& gpu) { places_.add(gpu); }
  void add(const GpuAttribute& fact) { places_.add(fact); }
  void add(const ProcessStart& start) {
    if (state_.process != kNone || start.repetition < 0 || start.repetition > kMaxRepetitions) {
      throw InputError("a wrong description of the process");
    }
    state_.process = static_cast<Index>(run_.processes.size());
    run_.processes.push_back({.pid = start.pid,
                              .host = std::string(start.host.view),
                              .program = std::string(start.program.view),
                              .repetition = static_cast<Index>(start.repetition)});
    if (std::ssize(run_.repetitions) <= start.repetition) run_.repetitions.resize(start.repetition + 1);
  }
  void add(const ThreadState& state) { places_.add(process_index(), state); }
  void add(const Version& fact) {
    process().versions[std::string(fact.library.view)] = fact.version.view;
    const std::string fault = fact.library.view == "cupti" ? known_cupti_fault(fact.version.view) : "";
    if (!fault.empty()) add_warning(run_, fault);
  }
  void add(const Variable& fact) { process().environment[std::string(fact.name.view)] = fact.value.view; }
  void add(const CudaStart& /*start*/) { state_.used_cuda = true; }
  void add(const WindowEdge& edge) {
    const Ns time = since_origin(edge.time);
    const Index owner = process_index();
    has_windows_ = true;
    // A process with no window counts as traced throughout, so one that starts outside gets an empty window.
    if (!edge.open) timeline_.windows.push_back({owner, std::min(window_start_.value_or(time), time), time});
    window_start_ = edge.open ? std::optional(time) : std::nullopt;
  }
  void add(const Loss& loss) {
    has_loss_ = has_loss_ || loss.count > 0;
    if (loss.count > 0) run_.loss[std::string(loss.cause.view)] += std::min<std::int64_t>(loss.count, UINT32_MAX);
  }
  void add(const Warning& warning) { add_warning(run_, std::string(warning.text.view)); }
  void add(const Document& document) {
    add_fragment(run_, owner_.decode_(document.json.view), state_.process == kNone ? 0 : process().repetition);
  }
  void add(const RunningRow& row) { state_.running_row = row.name.view; }
  void add(const FileList& list) { state_.file_list = list.names.view; }
  void add(const End& end) {
    since_origin(end.time);
    state_.ended = true;
  }
  void add(const SegmentStart& start) {
    const Ns time = since_origin(start.time);
    if (state_.process == kNone && start.number > 0) window_start_ = time;
    repeated_ = state_.process == kNone ? 0 : start.repeated;
    state_.ended = false;
    in_segments_ = true;
  }
  void add(const SegmentEnd& end) { add(End{end.time}); }
  void add(const SignOfLife& sign) { since_origin(sign.time); }
  void add(const StuckWork& work) {
    since_origin(work.noticed);
    stuck_.add(work, process_index());
  }
  void add(const StuckThread& thread) { stuck_.add(thread); }
  void add(const StuckEnd& end) { stuck_.add(end); }
  void add(const GraphReplay& replay) { graph_replays_.add(replay); }
  void add(const GpuFact& fact) { owner_.readings_.add(fact); }
  void add(const GpuState& state) {
    since_origin(state.time);
    owner_.readings_.add(state);
  }
  void add(const LiveSample& sample) {
    since_origin(sample.start, sample.duration_ns);
    owner_.live_.add(sample);
  }
  void add(const LiveProblem& problem) { owner_.live_.add(problem); }
  void add(const CounterValue& counter) { counter_values_[std::string(counter.name.view)] = counter.value.value; }
  void add(const CountedLaunch& launch) { owner_.counters_.add(launch, std::exchange(counter_values_, {})); }
  void add(const CountedShape& launch) { owner_.counters_.add(launch, std::exchange(counter_values_, {})); }
  void add(const ModuleLines& lines) { owner_.gpu_lines_.try_emplace(lines.module, lines.table.view); }
  void add(const SubroutineCall& call) {
    if (const auto lines = owner_.gpu_lines_.find(call.module); lines != owner_.gpu_lines_.end())
      lines->second.add(call);
  }
  void add(const InstructionSamples& samples) { owner_.samples_.add(samples); }
  void add(const InstructionCount& count) { instruction_counts_.add(count); }
  void add(const PatchedLaunch& launch) {
    owner_.counters_.add(launch, std::exchange(instruction_counts_, {}).profiles(owner_.gpu_lines_));
  }
  void add(const CounterProblem& problem) { owner_.counters_.add(problem); }
  void add(const CounterPassEnd& end) { owner_.counters_.add(end); }

  [[nodiscard]] Index process_index() const {
    if (state_.process == kNone) throw InputError("a record comes before the description of its process");
    return state_.process;
  }
  Process& process() { return run_.processes[process_index()]; }

  Ns since_origin(Time time, Ns duration_ns = 0) {
    if (duration_ns < 0) throw InputError("a duration is negative");
    const Ns start = time.unix_ns - run_.start_unix_ns.value_or(0);
    state_.last_time_ns = std::max(state_.last_time_ns, start + duration_ns);
    return start;
  }

  Index name(Text text) {
    if (names_.size() <= text.number) names_.resize(text.number + 1, kNone);
    Index& known = names_[text.number];
    return known != kNone ? known : known = owner_.names_(stable_range_name(text.view));
  }

  Index thread(std::int64_t id) { return places_.thread(process_index(), id); }

  Index work_of(const Copy& copy) {
    Work work = copy_work(copy.kind, copy.source, copy.destination);
    work.copies = copy.copies;
    work.in_graph = copy.place.in_graph;
    if (copy.source_device != kNone) {
      work.source_device = places_.device(process_index(), copy.source_device);
      work.destination_device = places_.device(process_index(), copy.destination_device);
    }
    return owner_.works_(work);
  }

  Index add_operation(const Place& place, Index work, std::int64_t bytes) {
    launches_.push_back(place.launch.id);
    return timeline_.operations.add({since_origin(place.start, place.duration_ns), place.duration_ns, work,
                                     places_.stream(process_index(), place.device, place.context, place.stream),
                                     bytes});
  }

  void close_range(Index range, Ns end) {
    timeline_.ranges.duration_ns[range] = std::max<Ns>(0, end - timeline_.ranges.start_ns[range]);
  }

  void link_operations() {
    links_.seal(timeline_.calls);
    for (std::size_t i = 0; i < launches_.size(); ++i) {
      timeline_.operations.call[first_operation_ + i] = links_.find(launches_[i]);
    }
    if (std::ranges::any_of(launches_, [&](std::int64_t launch) { return links_.is_ambiguous(launch); }))
      add_warning(run_, "CUPTI gave several calls the same id, so their work has no launch, range or line of code.");
  }

  void count_untimed_work() {
    const TimeSet windows = windows_of(timeline_, state_.process);
    for (const auto& [launch, cause] : untimed_) {
      const Index call = links_.find(launch);
      if (call == kNone) continue;
      const Interval time = timeline_.calls.time(call);
      if (windows.within(time) == time.length()) ++run_.loss[cause];
    }
  }

  void finish_collectives() {
    if (collectives_.empty()) return;
    add_collectives(timeline_, std::move(collectives_), first_call_, first_operation_);
    // Segments are whole up to their last sign of life.
    timeline_.trace_ends.add(
        {state_.last_time_ns, state_.process, (state_.ended || in_segments_) && !has_loss_ && !has_windows_});
  }

  void finish_waits() {
    for (const auto& [wait, event] : waits_) {
      const Index call = links_.find(wait.call.id);
      if (call == kNone) continue;
      timeline_.waits.add({call, wait.kind, places_.stream_named_by_call(state_.process, wait.context, wait.stream),
                           places_.stream_named_by_call(state_.process, event.context, event.stream),
                           links_.find(event.call.id)});
    }
  }

  void finish_allocations() {
    pair_allocations(std::move(allocations_), [&](const Allocation& made, const Allocation& event) {
      timeline_.allocations.add({since_origin(event.time), made.bytes, event.released, made.memory, state_.process,
                                 places_.device(state_.process, made.device), links_.find(event.call.id)});
    });
  }

  Assembler& owner_;
  Run& run_;
  Timeline& timeline_;
  FileState state_;
  const std::size_t first_operation_ = timeline_.operations.size(), first_call_ = timeline_.calls.size();
  std::vector<std::int64_t> launches_;
  CallLinks links_;
  FileStacks stacks_{owner_.stacks_, timeline_};
  std::vector<Index> names_;
  std::map<std::array<std::int64_t, 14>, Index> kernels_;
  FilePlaces places_{run_};
  std::map<std::int64_t, Index> open_ranges_;
  std::unordered_map<std::int64_t, EventRecord> events_;
  std::vector<std::pair<Wait, EventRecord>> waits_;
  std::vector<std::pair<Index, Copy>> peer_copies_;
  std::vector<Allocation> allocations_;
  std::vector<Coefficient> coefficients_;
  std::vector<CalledCollective> collectives_;
  StuckWorks stuck_{run_, stacks_};
  GraphReplays graph_replays_;
  std::int64_t repeated_ = 0;  // The records that are still to be passed over.
  bool has_loss_ = false, has_windows_ = false, in_segments_ = false;
  std::vector<std::pair<std::int64_t, std::string>> untimed_;
  std::optional<Ns> window_start_;
  CounterValues counter_values_;
  InstructionSums instruction_counts_;
};

Assembler::Assembler(Time origin, DocumentDecoder decode)
    : decode_(decode), run_{.source = "record", .start_unix_ns = origin.unix_ns, .repetitions = {Repetition{}}} {}

FileState Assembler::add_file(std::istream& blocks) {
  return add_records([&](Sink& sink) { return decode_blocks(blocks, sink); });
}

FileState Assembler::add_records(const std::function<BlocksEnd(Sink&)>& decode) {
  File file(*this);
  const BlocksEnd end = decode(file);
  FileState state = file.finish();
  state.blocks = end;
  return state;
}

Run Assembler::finish() {
  assign_ranks(run_);
  readings_.add_to(run_);
  std::ranges::for_each(run_.devices, correct_attributes);
  counters_.add_to(run_);
  drop_work_between_windows(run_, launched_by_gpu_);
  add_samples(run_, samples_.profiles(gpu_lines_));
  normalize(run_.timeline);
  live_.add_to(run_);
  return std::move(run_);
}

}  // namespace gpuwork::journal
