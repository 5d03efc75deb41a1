// The rules that Perfetto's importer holds a trace to. benchmarks/perfetto_import.py asks the importer itself.
#include "reports/formats/perfetto.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "reports/formats/json/stream.hpp"
#include "reports/formats/load.hpp"
#include "reports/model/intervals.hpp"
#include "reports/model/normalize.hpp"
#include "tests/support/files.hpp"

namespace gpuwork {
namespace {

using TrackId = std::pair<std::int64_t, std::int64_t>;

struct Event {
  std::string phase, name, category, label;
  TrackId track;
  Ns time = 0, duration = 0;
  std::int64_t id = 0;
  std::map<std::string, std::int64_t> numbers;
};

/// A time has exactly three decimals.
Ns exact_ns(const JsonToken& token) {
  EXPECT_EQ(token.type, JsonType::number);
  std::string digits(token.text);
  EXPECT_EQ(digits.find('.'), digits.size() - 4) << digits;
  std::erase(digits, '.');
  return std::stoll(digits);
}

void read_event_member(Event& event, const JsonToken& member) {
  const std::string_view key = member.key;
  if (key == "ph") event.phase = member.string();
  if (key == "name") event.name = member.string();
  if (key == "cat") event.category = member.string();
  if (key == "pid") event.track.first = member.integer();
  if (key == "tid") event.track.second = member.integer();
  if (key == "id" && member.type == JsonType::number) event.id = member.integer();
  if (key == "ts") event.time = exact_ns(member);
  if (key == "dur") event.duration = exact_ns(member);
  if (key != "args") return;
  member.members([&event](const JsonToken& argument) {
    if (argument.type == JsonType::number) event.numbers[std::string(argument.key)] = argument.integer();
    if (argument.key == "name") event.label = argument.string();
  });
}

/// The events by phase, each kind in the order of the file.
using Trace = std::map<std::string, std::vector<Event>>;

Trace exported(const gpuwork::Run& run) {
  std::string text;
  write_perfetto(run, [&](std::string_view piece) { text += piece; });
  Trace trace;
  Event event;
  stream_json({text, "trace"}, [&](const JsonToken& member) {
    if (member.key != "traceEvents") return;
    member.elements([&](const JsonToken& token) {
      event = {};
      token.members(std::bind_front(read_event_member, std::ref(event)), [&] { trace[event.phase].push_back(event); });
    });
  });
  return trace;
}

void expect_importable(Trace& trace, const Timeline& timeline) {
  EXPECT_EQ(trace["X"].size(), timeline.operations.size() + timeline.calls.size() + timeline.ranges.size() +
                                   timeline.overheads.size() + timeline.host_samples.size());
  std::set<TrackId> named;
  for (const Event& event : trace["M"]) {
    if (!event.label.empty()) named.insert(event.track);
  }
  std::map<TrackId, std::vector<Interval>> open;
  std::set<std::pair<TrackId, Ns>> starts;
  for (const Event& slice : trace["X"]) {
    ASSERT_TRUE(named.contains(slice.track) && named.contains({slice.track.first, 0})) << slice.name;
    ASSERT_GE(slice.time, 0);
    std::vector<Interval>& stack = open[slice.track];
    ASSERT_TRUE(stack.empty() || stack.back().start <= slice.time);
    while (!stack.empty() && stack.back().end <= slice.time) stack.pop_back();
    ASSERT_TRUE(stack.empty() || slice.time + slice.duration <= stack.back().end) << slice.name << " crosses another";
    ASSERT_TRUE(stack.empty() || slice.category != "kernel") << slice.name << " is drawn as another's child";
    stack.push_back({slice.time, slice.time + slice.duration});
    starts.emplace(slice.track, slice.time);
  }
  ASSERT_EQ(trace["s"].size(), trace["f"].size());
  std::set<std::int64_t> ids;
  for (std::size_t i = 0; i < trace["s"].size(); ++i) {
    const Event& from = trace["s"][i];
    const Event& to = trace["f"][i];
    ASSERT_TRUE(from.id == to.id && ids.insert(from.id).second);
    ASSERT_LE(from.time, to.time);
    ASSERT_TRUE(starts.contains({from.track, from.time}) && starts.contains({to.track, to.time}));
  }
}

const Event& slice_named(Trace& trace, std::string_view name) {
  const auto& slices = trace["X"];
  return slices.at(std::find_if(slices.begin(), slices.end(), [&](const Event& e) { return e.name == name; }) -
                   slices.begin());
}

gpuwork::Run awkward_run() {
  constexpr Ns kLate = 9'000'000'000'000'001;
  gpuwork::Run run{.devices = {{.name = "H200"}}, .processes = {{.pid = 5, .program = "a\"b"}}};
  Timeline& timeline = run.timeline;
  timeline.names = {"cudaGraphLaunch", "left", "right"};
  timeline.works = {{.name = "first"},
                    {.name = "crossing"},
                    {.name = "inside"},
                    {.name = "early \"\\\n\xff"},
                    copy_work(CopyKind::HtoD, MemoryKind::pinned, MemoryKind::device)};
  timeline.threads = {{.process = 0, .id = 5}};
  timeline.streams = {{.process = 0, .device = 0, .id = 7}};
  const Index graph = timeline.calls.add({.start_ns = 50, .duration_ns = 10, .name = 0, .thread = 0});
  timeline.operations.add({.start_ns = 100, .duration_ns = 100, .work = 0, .stream = 0, .call = graph});
  timeline.operations.add({.start_ns = 150, .duration_ns = 100, .work = 1, .stream = 0, .call = graph});
  timeline.operations.add({.start_ns = 160, .duration_ns = 0, .work = 2, .stream = 0, .call = graph});
  timeline.operations.add({.start_ns = -5, .duration_ns = 1, .work = 3, .stream = 0, .call = graph});
  timeline.operations.add(
      {.start_ns = kLate, .duration_ns = 1'000'000'000, .work = 4, .stream = 0, .bytes = 5'000'000'000});
  timeline.ranges.add({.start_ns = 0, .duration_ns = 70, .name = 1, .thread = 0, .scope = RangeScope::process});
  timeline.ranges.add({.start_ns = 40, .duration_ns = 70, .name = 2, .thread = 0, .scope = RangeScope::process});
  timeline.overheads.add({.start_ns = 1, .duration_ns = 2, .name = 1});
  timeline.allocations.add({.time_ns = 3, .bytes = 4096, .process = 0, .device = 0});
  normalize(timeline);
  return run;
}

TEST(Perfetto, KeepsOverlappingKernelsVisibleOnTracksOfTheirOwn) {
  const gpuwork::Run run = awkward_run();
  Trace trace = exported(run);
  expect_importable(trace, run.timeline);
  std::map<TrackId, std::string> track_names;
  for (const Event& event : trace["M"]) track_names.emplace(event.track, event.label);
  EXPECT_EQ(track_names[slice_named(trace, "first").track], "Stream 7");
  EXPECT_EQ(track_names[slice_named(trace, "crossing").track], "Stream 7 (overlap 1)");
  EXPECT_EQ(track_names[slice_named(trace, "inside").track], "Stream 7 (overlap 2)");
  EXPECT_EQ(track_names[TrackId(slice_named(trace, "first").track.first, 0)], "GPU 0 (H200)");
  EXPECT_EQ(trace["s"].size(), 3U) << "each node of the graph, but not the one that precedes its launch";
}

TEST(Perfetto, KeepsTimesSizesAndNamesExact) {
  Trace trace = exported(awkward_run());
  EXPECT_EQ(slice_named(trace, "early \"\\\n\uFFFD").time, 0);
  const Event& copy = slice_named(trace, "copy HtoD");
  EXPECT_EQ(copy.time, 9'000'000'000'000'006);
  EXPECT_EQ(copy.numbers.at("bytes"), 5'000'000'000);
  ASSERT_EQ(trace["C"].size(), 3U);
  EXPECT_EQ(trace["C"][0].name, "Device memory");
  EXPECT_EQ(trace["C"][0].numbers.at("bytes"), 4096);
  EXPECT_EQ(trace["C"][1].numbers.at("MB/s"), 5000);
  EXPECT_EQ(trace["C"][2].numbers.at("MB/s"), 0);
}

TEST(Perfetto, OfARunWithoutATimelineIsAnEmptyTrace) { EXPECT_TRUE(exported({}).empty()); }

TEST(Perfetto, OfOtherToolsTracesKeepsTheRules) {
  for (const char* name :
       {"data/kineto/a100_event_sync.json.gz", "data/kineto/b200_eager.json.gz", "data/nsys/h200_graph.sqlite"}) {
    const auto path = test::shared_file(name);
    if (!path) GTEST_SKIP() << "GPUWORK_SHARED is not set";
    SCOPED_TRACE(name);
    const gpuwork::Run run = load_run(*path);
    Trace trace = exported(run);
    expect_importable(trace, run.timeline);
    EXPECT_FALSE(trace["s"].empty());
  }
}

}  // namespace
}  // namespace gpuwork
