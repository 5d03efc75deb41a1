#include "reports/render/timeline_data.hpp"

#include <algorithm>
#include <array>

#include "reports/base/kernel_name.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/formats/lanes.hpp"
#include "reports/formats/shown_stacks.hpp"
#include "reports/measure/meter.hpp"
#include "reports/model/analysis_options.hpp"
#include "reports/model/call_kind.hpp"
#include "reports/model/table.hpp"
#include "reports/model/work_kind.hpp"
#include "reports/render/packed_column.hpp"

namespace gpuwork {
namespace {

using TracksByKind = std::array<std::vector<std::int64_t>, kNames<LaneKind>.size()>;

/// The name of a colour in web/theme.css.
std::string_view page_tone(const Work& work) {
  if (is_communication(work)) return "communication";
  if (is_compute(work)) return "compute";
  if (is_upload(work.copy)) return "upload";
  return is_download(work.copy) ? "download" : "copy";
}

Json page_work(const Run& run, const Work& work) {
  const auto end = [&](MemoryKind memory, Index device) {
    if (device != kNone) return device_title(run, device);
    return std::string(memory == MemoryKind::unknown ? "" : name_of(memory));
  };
  const auto& shape = work.shape;
  return json_object({{"name", Json(work.name)},
                      {"tone", page_tone(work)},
                      {"label", Json(work.kind == WorkKind::kernel ? short_kernel_name(work.name) : work.name)},
                      {"in_graph", work.in_graph},
                      {"source", end(work.source, work.source_device)},
                      {"destination", end(work.destination, work.destination_device)},
                      members_of(shape ? json_object({{"grid", shape->grid},
                                                      {"block", shape->block},
                                                      {"registers", shape->registers},
                                                      {"shared_bytes", shape->shared_bytes},
                                                      {"local_bytes", shape->local_bytes}})
                                       : Json::object())});
}

/// What a GPU's span leaves out, as pairs of a start and an end.
Json untraced_stretches(const Meter& meter, const LaneGroup& group) {
  Json json = Json::array();
  if (!group.is_device || group.lanes.empty()) return json;
  const TimeSet& traced = meter.traced(meter.run().timeline.stream_of(group.lanes[0].rows[0]).device);
  for (const Interval gap : traced.gaps()) json.push_back(Json::array({gap.start, gap.end}));
  return json;
}

/// Numbers the tracks through all lanes, and notes each row's in `tracks`.
Json page_groups(const Run& run, const std::vector<LaneGroup>& groups, TracksByKind& tracks) {
  const Meter meter(run);
  Json json;
  std::int64_t first_track = 0;
  for (const LaneGroup& group : groups) {
    Json lanes = Json::array(), gauges = Json::array();
    for (const Lane& lane : group.lanes) {
      const std::vector<Index> levels = stack_levels(lane_stretches(run.timeline, lane));
      std::vector<std::int64_t>& column = tracks.at(static_cast<std::size_t>(lane.kind));
      column.resize(std::max(column.size(), static_cast<std::size_t>(lane.rows.back()) + 1));
      for (std::size_t i = 0; i < levels.size(); ++i) column[lane.rows[i]] = first_track + levels[i];
      const Index count = std::ranges::max(levels) + 1;
      first_track += count;
      lanes.push_back(json_object({{"name", Json(lane.name)}, {"table", lane.kind}, {"tracks", count}}));
    }
    for (const Gauge& gauge : group.gauges) {
      gauges.push_back(json_object({{"name", gauge.name},
                                    {"unit", Json(gauge.unit)},
                                    {"time_ns", packed_column(gauge.time_ns, true)},
                                    {"value", packed_column(gauge.value, true)}}));
    }
    json.push_back(json_object({{"name", Json(group.name)},
                                {"is_device", group.is_device},
                                {"untraced", untraced_stretches(meter, group)},
                                {"lanes", std::move(lanes)},
                                {"gauges", std::move(gauges)}}));
  }
  return json;
}

Json packed_indexes(const std::vector<Index>& column, bool grows) {
  return packed_column(std::vector<std::int64_t>(column.begin(), column.end()), grows);
}

Json page_frames(const Timeline& timeline, const OwnCode& own) {
  Json json = Json::array();
  for (Index i = 0; i < std::ssize(timeline.frames); ++i) {
    const Frame& frame = timeline.frames[i];
    json.push_back(json_object({{"file", Json(frame.file)},
                                {"line", frame.line},
                                {"name", Json(frame.function)},
                                {"own", own.is_own(i)},
                                {"whole_function", frame.whole_function}}));
  }
  return json;
}

Json page_stacks(const Stacks& stacks, const OwnCode& own) {
  const std::vector<Index> parents = shown_parents(stacks);
  std::vector<Index> cut, own_frames;
  for (Index stack = 0; stack < std::ssize(stacks); ++stack) {
    cut.push_back(parents[stack] == stacks.parent[stack] ? 0 : 1);
    own_frames.push_back(own.frame(stack));
  }
  return json_object({{"frame", packed_indexes(stacks.frame, false)},
                      {"parent", packed_indexes(parents, true)},
                      {"cut", packed_indexes(cut, false)},
                      {"own_frame", packed_indexes(own_frames, false)}});
}

/// The samples' titles become names, so that the page draws and searches them like other slices.
Json page_sample_names(const Timeline& timeline, const OwnCode& own, std::vector<std::string>& names) {
  std::vector<Index> of_stack(timeline.stacks.size(), kNone), column;
  std::vector<std::string> titles;
  Interner title_at(titles);
  for (const Index stack : timeline.host_samples.stack) {
    if (of_stack[stack] == kNone) of_stack[stack] = title_at(host_sample_title(timeline, own, stack));
    column.push_back(static_cast<Index>(names.size()) + of_stack[stack]);
  }
  names.insert(names.end(), titles.begin(), titles.end());
  return packed_indexes(column, false);
}

/// The columns that the page shows, and the track.
template <class Rows>
JsonMember page_columns(LaneKind kind, const Rows& rows, const TracksByKind& tracks) {
  Json json = json_object({{"track", packed_column(tracks.at(static_cast<std::size_t>(kind)), false)}});
  Rows::columns(rows, [&]<class Value>(std::string_view name, const std::vector<Value>& column) {
    if constexpr (std::is_integral_v<Value>) {
      if (name == "stream" || name == "thread" || name == "parent") return;  // The track tells these.
      const bool grows = name == "start_ns" || name == "call" || name == "range";
      json[std::string(name)] = packed_column(std::vector<std::int64_t>(column.begin(), column.end()), grows);
    }
  });
  return {name_of(kind), std::move(json)};
}

}  // namespace

Json timeline_data(const Run& run, const CodeBoundary& code) {
  const Timeline& timeline = run.timeline;
  const std::vector<LaneGroup> groups = arrange_lanes(run, state_gauges(run));
  if (std::ranges::all_of(groups, [](const LaneGroup& group) { return group.lanes.empty(); })) return nullptr;
  Json works = Json::array(), waiting_names = Json::array();
  for (const Work& work : timeline.works) works.push_back(page_work(run, work));
  for (Index name = 0; name < std::ssize(timeline.names); ++name) {
    if (is_host_wait(call_kind(timeline.names[name]))) waiting_names.push_back(name);
  }
  TracksByKind tracks;
  Json lanes = page_groups(run, groups, tracks);
  const OwnCode own(timeline, with_stored_defaults({.code = code}, run).code);
  std::vector<std::string> names = timeline.names;
  Json sample_names = page_sample_names(timeline, own, names);
  Json json = json_object({{"names", names},
                           {"frames", page_frames(timeline, own)},
                           {"stacks", page_stacks(timeline.stacks, own)},
                           {"works", std::move(works)},
                           {"groups", std::move(lanes)},
                           {"waiting_names", std::move(waiting_names)},
                           page_columns(LaneKind::operations, timeline.operations, tracks),
                           page_columns(LaneKind::calls, timeline.calls, tracks),
                           page_columns(LaneKind::ranges, timeline.ranges, tracks),
                           page_columns(LaneKind::host_samples, timeline.host_samples, tracks),
                           page_columns(LaneKind::overheads, timeline.overheads, tracks)});
  json["host_samples"]["name"] = std::move(sample_names);
  return json;
}

}  // namespace gpuwork
