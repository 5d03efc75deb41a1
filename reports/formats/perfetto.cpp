#include "reports/formats/perfetto.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "reports/base/version.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/formats/lanes.hpp"
#include "reports/formats/perfetto_profile.hpp"
#include "reports/model/analysis_options.hpp"

namespace gpuwork {
namespace {

std::string trace_string(std::string_view text) { return json_text(text, JsonLayout::one_line); }

/// The members of `args` that all operations of one Work share, each followed by a comma.
std::string trace_work_arguments(const Run& run, const Work& work) {
  std::string text;
  const auto add = [&](std::string_view key, const auto& json) { text += fmt::format(R"("{}":{},)", key, json); };
  if (const auto& shape = work.shape) {
    add("grid", fmt::format("[{},{},{}]", shape->grid[0], shape->grid[1], shape->grid[2]));
    add("block", fmt::format("[{},{},{}]", shape->block[0], shape->block[1], shape->block[2]));
    if (shape->registers) add("registers", *shape->registers);
    if (shape->shared_bytes) add("shared_bytes", *shape->shared_bytes);
    if (shape->local_bytes) add("local_bytes", *shape->local_bytes);
  }
  if (work.source != MemoryKind::unknown) add("source", trace_string(name_of(work.source)));
  if (work.destination != MemoryKind::unknown) add("destination", trace_string(name_of(work.destination)));
  if (work.source_device != kNone) add("source_device", trace_string(device_title(run, work.source_device)));
  if (work.destination_device != kNone) {
    add("destination_device", trace_string(device_title(run, work.destination_device)));
  }
  if (work.copies != 1) add("copies", work.copies);
  if (work.in_graph) add("in_graph", true);
  return text;
}

/// Perfetto drops what lies before time 0.
Ns trace_origin(const Timeline& timeline) {
  Ns origin = 0;
  for (const auto* times :
       {&timeline.operations.start_ns, &timeline.calls.start_ns, &timeline.ranges.start_ns,
        &timeline.overheads.start_ns, &timeline.host_samples.start_ns, &timeline.allocations.time_ns,
        &timeline.telemetry.time_ns, &timeline.live_samples.start_ns}) {
    if (!times->empty()) origin = std::min(origin, times->front());
  }
  return origin;
}

// Events are formatted here and not as Json, since a time must be an exact decimal, which a double is not.
class TraceWriter {
 public:
  TraceWriter(const Run& run, const ByteSink& sink)
      : run_(run),
        timeline_(run.timeline),
        sink_(sink),
        origin_(trace_origin(timeline_)),
        own_(timeline_, with_stored_defaults({}, run).code),
        captions_(timeline_),
        call_tracks_(timeline_.calls.size()),
        operation_tracks_(timeline_.operations.size()) {
    for (const std::string& name : timeline_.names) names_.push_back(trace_string(name));
    for (const Frame& frame : timeline_.frames)
      where_arguments_.push_back(fmt::format(R"("where":{},)", trace_string(frame_caption(frame))));
    for (const Work& work : timeline_.works) {
      work_names_.push_back(trace_string(work.name));
      work_arguments_.push_back(trace_work_arguments(run, work));
    }
  }

  void write() {
    pending_ = fmt::format(R"({{"displayTimeUnit":"ns","otherData":{{"exporter":"gpuwork {}","complete":{}}},)"
                           R"("traceEvents":[)",
                           version(), run_.complete());
    std::vector<Gauge> gauges = state_gauges(run_);
    for (Gauge& gauge : bandwidth_gauges(timeline_)) gauges.push_back(std::move(gauge));
    const std::vector<LaneGroup> groups = arrange_lanes(run_, std::move(gauges));
    last_tid_ = static_cast<int>(groups.size());  // A tid that equals a pid would be taken for a main thread.
    int pid = 0;
    for (const LaneGroup& group : groups) {
      ++pid;
      name_track("process", {pid, 0}, group.name, pid);
      for (const Lane& lane : group.lanes) write_lane(pid, lane);
      for (const Gauge& gauge : group.gauges) write_gauge(pid, gauge);
    }
    write_flows();
    sink_(pending_ + "\n]}\n");
  }

 private:
  static constexpr std::size_t kPieceBytes = 1 << 16;

  struct Track {
    int pid = 0, tid = 0;
  };

  static std::string microseconds(Ns ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }
  [[nodiscard]] std::string moment(Ns ns) const { return microseconds(ns - origin_); }

  template <class... Values>
  void event(char phase, Track track, fmt::format_string<Values...> members, Values&&... values) {
    if (pending_.size() > kPieceBytes) sink_(std::exchange(pending_, {}));
    pending_ += std::exchange(separator_, ",\n");
    fmt::format_to(std::back_inserter(pending_), R"({{"ph":"{}","pid":{},"tid":{},)", phase, track.pid, track.tid);
    fmt::format_to(std::back_inserter(pending_), members, std::forward<Values>(values)...);
    pending_ += '}';
  }

  void name_track(std::string_view level, Track track, std::string_view name, int place) {
    event('M', track, R"("name":"{}_name","args":{{"name":{}}})", level, trace_string(name));
    event('M', track, R"("name":"{}_sort_index","args":{{"sort_index":{}}})", level, place);
  }

  void write_lane(int pid, const Lane& lane) {
    const std::vector<Interval> stretches = lane_stretches(timeline_, lane);
    // A kernel that runs during another is not its child.
    const std::vector<Index> levels =
        lane.kind == LaneKind::operations ? stack_levels(stretches) : nest_levels(stretches);
    const int first_tid = last_tid_ + 1;
    for (Index level = 0, top = *std::max_element(levels.begin(), levels.end()); level <= top; ++level) {
      ++last_tid_;
      name_track("thread", {pid, last_tid_}, level == 0 ? lane.name : fmt::format("{} (overlap {})", lane.name, level),
                 last_tid_);
    }
    for (std::size_t i = 0; i < levels.size(); ++i) {
      write_row(lane.kind, lane.rows[i], {pid, first_tid + levels[i]}, stretches[i]);
    }
    write_stacks(lane, {pid, first_tid}, stretches);
  }

  [[nodiscard]] Index stack_of(LaneKind kind, Index row) const {
    if (kind == LaneKind::operations) return timeline_.operations.stack[row];
    if (kind == LaneKind::calls) return timeline_.calls.stack[row];
    return kind == LaneKind::host_samples ? timeline_.host_samples.stack[row] : kNone;
  }

  void write_stacks(const Lane& lane, Track track, const std::vector<Interval>& stretches) {
    if (std::ranges::all_of(lane.rows, [&](Index row) { return stack_of(lane.kind, row) == kNone; })) return;
    const auto write = [&](std::string_view name, std::string_view data) {
      event('P', track, R"("ts":0.000,"id":"{:#x}","name":"{}","args":{{"data":{}}})", track.tid, name, data);
    };
    write("Profile", R"({"startTime":0})");
    TrackProfile profile(captions_);
    for (std::size_t i = 0; i < lane.rows.size(); ++i) {
      const Index stack = stack_of(lane.kind, lane.rows[i]);
      if (stack == kNone) continue;
      if (profile.pending_bytes() > kPieceBytes) write("ProfileChunk", profile.take_chunk());
      profile.add(stretches[i].start - origin_, stack);
    }
    write("ProfileChunk", profile.take_chunk());
  }

  void write_row(LaneKind kind, Index row, Track track, Interval stretch) {
    const Index stack = stack_of(kind, row);
    const auto slice = [&](std::string_view category, std::string_view name, std::string arguments) {
      if (const Index frame = own_.frame(stack); frame != kNone) arguments += where_arguments_[frame];
      if (!arguments.empty()) arguments.pop_back();
      event('X', track, R"("ts":{},"dur":{},"cat":"{}","name":{},"args":{{{}}})", moment(stretch.start),
            microseconds(stretch.length()), category, name, arguments);
    };
    const auto name_at = [&](Index name) -> std::string_view {
      return name == kNone ? std::string_view(R"("")") : names_[name];
    };
    if (kind == LaneKind::operations) {
      operation_tracks_[row] = track;
      const Index work = timeline_.operations.work[row];
      const std::int64_t bytes = timeline_.operations.bytes[row];
      slice(name_of(timeline_.works[work].kind), work_names_[work],
            bytes == kNone ? work_arguments_[work] : fmt::format(R"({}"bytes":{},)", work_arguments_[work], bytes));
    } else if (kind == LaneKind::calls) {
      call_tracks_[row] = track;
      const std::int32_t result = timeline_.calls.result[row];
      slice("call", name_at(timeline_.calls.name[row]), result > 0 ? fmt::format(R"("result":{},)", result) : "");
    } else if (kind == LaneKind::ranges) {
      const Index domain = timeline_.ranges.domain[row];
      slice("range", name_at(timeline_.ranges.name[row]),
            domain == kNone ? "" : fmt::format(R"("domain":{},)", names_[domain]));
    } else if (kind == LaneKind::host_samples) {
      slice("host_sample", trace_string(host_sample_title(timeline_, own_, stack)), "");
    } else {
      slice("overhead", name_at(timeline_.overheads.name[row]), "");
    }
  }

  void write_gauge(int pid, const Gauge& gauge) {
    const std::string name = trace_string(gauge.name);
    for (std::size_t i = 0; i < gauge.time_ns.size(); ++i) {
      event('C', {pid, 0}, R"("ts":{},"name":{},"args":{{"{}":{}}})", moment(gauge.time_ns[i]), name, gauge.unit,
            gauge.value[i]);
    }
  }

  // Flows come last: of events at one time the earlier in the file is read first, and a flow needs its slice.
  void write_flows() {
    const Operations& operations = timeline_.operations;
    for (std::size_t row = 0; row < operations.size(); ++row) {
      const Index call = operations.call[row];
      // The clocks of host and GPU can put work before its launch, and a flow cannot run backwards.
      if (call == kNone || operations.start_ns[row] < timeline_.calls.start_ns[call]) continue;
      event('s', call_tracks_[call], R"("ts":{},"id":{},"cat":"launch","name":"launch")",
            moment(timeline_.calls.start_ns[call]), row + 1);
      event('f', operation_tracks_[row], R"("ts":{},"id":{},"cat":"launch","name":"launch","bp":"e")",
            moment(operations.start_ns[row]), row + 1);
    }
  }

  const Run& run_;
  const Timeline& timeline_;
  const ByteSink& sink_;
  Ns origin_;
  OwnCode own_;
  StackCaptions captions_;
  std::vector<std::string> names_, work_names_, work_arguments_, where_arguments_;  ///< As JSON.
  std::vector<Track> call_tracks_, operation_tracks_;
  int last_tid_ = 0;
  std::string pending_;
  std::string_view separator_ = "\n";
};

}  // namespace

void write_perfetto(const Run& run, const ByteSink& sink) { TraceWriter(run, sink).write(); }

}  // namespace gpuwork
