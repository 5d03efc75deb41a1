// The lines that findings and gaps cite, and the totals of each line.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/base/lists.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/formats/load.hpp"
#include "reports/model/filter.hpp"
#include "reports/present/summary_tables.hpp"
#include "reports/render/output_format.hpp"
#include "reports/summary/summary_json.hpp"
#include "tests/reports/explain/toy_program.hpp"
#include "tests/support/files.hpp"

namespace gpuwork::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Frame script_line(std::int64_t line) { return {"/home/ada/train.py", line, "main"}; }
Frame loader_frame() { return {"/venv/site-packages/torch/dataloader.py", 700, "__next__", true}; }

std::string shown_lines(const ToyProgram& toy, std::string_view format = "text", Depth depth = Depth::brief) {
  const Run run = toy.run();
  const Summary summary = summarize(run);
  return render(result_of(run, summary), format, {.depth = depth, .width = 400});
}

Origin origin_of_rule(const ToyProgram& toy, std::string_view rule) {
  for (const Finding& finding : toy.explain().findings) {
    if (finding.rule == rule) return finding.origin;
  }
  throw std::out_of_range("no finding " + std::string(rule));
}

const LineSummary& row_of_line(const LineSummaries& lines, std::int64_t line) {
  return lines.rows.at(std::ranges::find(lines.rows, line, [](const LineSummary& row) { return row.where.line; }) -
                       lines.rows.begin());
}

/// The host pauses at the top of each step, and is sampled there in `paused` unless that is empty.
ToyProgram starved_program(const std::vector<Frame>& paused,
                           const std::function<Frame(std::int64_t)>& frame = script_line) {
  ToyProgram toy;
  for (int step = 0; step < 20; ++step) {
    toy.host(400 * kUs);
    toy.at(paused);
    paused.empty() ? toy.host(20'000 * kUs) : toy.sampled(20'000 * kUs);
    toy.at({frame(25)});
    toy.copy(CopyKind::HtoD, MemoryKind::pinned, 10 * kMB);
    toy.at({frame(27)});
    toy.kernel("forward", 2000 * kUs);
    toy.kernel("multi_tensor_apply_kernel", 100 * kUs);
    toy.at({frame(32)});
    toy.read();
  }
  return toy;
}

TEST(CitedLines, HostSyncIsWhereMostReadsAreAndNotTheLongest) {
  ToyProgram toy;
  for (int step = 0; step < 20; ++step) {
    toy.at({script_line(27)});
    toy.kernel("multi_tensor_apply_kernel", 900 * kUs);
    toy.copy(CopyKind::DtoH, MemoryKind::pinned, 4000, true);
    toy.at({script_line(29), {"/home/ada/train.py", 29, "<dictcomp>"}});
    for (int i = 0; i < 30; ++i) {
      toy.kernel("norm", 3 * kUs);
      toy.read();
    }
  }
  const Json finding = summary_json(summarize(toy.run())).at("findings").at(0);
  EXPECT_EQ(finding.at("rule"), "host_sync");
  EXPECT_EQ(finding.at("where").dump(), R"({"file":"/home/ada/train.py","line":29,"function":"main"})");
  EXPECT_THAT(shown_lines(toy), HasSubstr("It applies at train.py:29.\n"));
  EXPECT_THAT(shown_lines(toy, "markdown"), HasSubstr("This happens at train.py:29."));
}

TEST(CitedLines, SlowInputIsWhereTheHostWasSampled) {
  const ToyProgram toy = starved_program({script_line(23), loader_frame()});
  const Origin origin = origin_of_rule(toy, "slow_input");
  EXPECT_EQ(origin.lines.at(0).line, 23);
  EXPECT_FALSE(origin.lines.at(0).before);
  EXPECT_EQ(toy.explain().gaps.at(0).origin.lines.at(0).line, 23);
  EXPECT_THAT(shown_lines(toy), HasSubstr("This happens at train.py:23, in __next__ (dataloader.py)."));
  EXPECT_THAT(shown_lines(toy), HasSubstr("host in its own code, at train.py:23, in __next__ (dataloader.py)"));
}

TEST(CitedLines, APauseWithoutSamplesIsOnlyBeforeALine) {
  const ToyProgram toy = starved_program({}, [](std::int64_t line) { return Frame{"/src/solver.cu", line, "solve"}; });
  const Json summary = summary_json(summarize(toy.run()));
  const std::string where = R"({"file":"/src/solver.cu","line":25,"function":"solve","before":true})";
  EXPECT_EQ(summary.at("findings").at(0).at("where").dump(), where);
  EXPECT_EQ(summary.at("gaps").at(0).at("where").dump(), where);
  const std::string text = shown_lines(toy, "text", Depth::full);
  EXPECT_THAT(text, HasSubstr("This happens before solver.cu:25."));
  EXPECT_THAT(text, Not(HasSubstr("at solver.cu:25")));
}

TEST(CitedLines, LaunchedWorkThatIsHeldUpIsNotTheHostsDoing) {
  ToyProgram toy;
  toy.at({script_line(5)});
  toy.kernel("first", 10 * kUs);
  toy.hold(5000 * kUs);
  toy.at({script_line(6)});
  toy.kernel("second", 10 * kUs);
  toy.at({script_line(7)});
  toy.sampled(6000 * kUs);
  EXPECT_THAT(shown_lines(toy), HasSubstr("not known, before the work of train.py:6"));
}

TEST(CitedLines, GarbageCollectionIsNamed) {
  const ToyProgram toy =
      starved_program({script_line(23), loader_frame(), {"", 0, std::string(kGarbageCollection), true}});
  EXPECT_TRUE(toy.explain().gaps.at(0).origin.garbage_collection);
  EXPECT_THAT(shown_lines(toy), HasSubstr("at train.py:23, in garbage collection"));
}

TEST(CitedLines, AFunctionIsNeverWordedAsALine) {
  const std::string of_kineto = shown_lines(starved_program({{"model.py", 12, "load", false, true}}, [](std::int64_t) {
    return Frame{"model.py", 40, "forward", false, true};
  }));
  EXPECT_THAT(of_kineto, HasSubstr("This happens in load (model.py:12)."));
  EXPECT_THAT(of_kineto, HasSubstr("\nin forward (model.py:40)"));
  EXPECT_THAT(of_kineto, Not(HasSubstr("-g")));
  const std::string of_binary = shown_lines(starved_program({}, [](std::int64_t) {
    return Frame{"/bin/solver", 0, "solve"};
  }));
  EXPECT_THAT(of_binary, HasSubstr("This happens before a call in solve (solver)."));
  EXPECT_THAT(of_binary, HasSubstr("Build with -g"));
}

TEST(CitedLines, WaitsAndAllocationsAreTheirCallsAndNotTheKernels) {
  ToyProgram waiting, allocating;
  for (int round = 0; round < 50; ++round) {
    for (ToyProgram* toy : {&waiting, &allocating}) {
      toy->at({script_line(10)});
      toy->kernel("relax", 20 * kUs);
      toy->at({script_line(11)});
    }
    waiting.wait();
    allocating.call("cudaFree", 300 * kUs);
    allocating.at({script_line(12)});
    allocating.call("cudaMalloc", 200 * kUs);
  }
  EXPECT_EQ(transformed(origin_of_rule(waiting, "needless_wait").lines, &CitedLine::line),
            std::vector<std::int64_t>{11});
  EXPECT_THAT(shown_lines(allocating), HasSubstr("This happens at train.py:11 and at train.py:12."));
}

TEST(CitedLines, LaunchesAllOverAModelHaveNoLine) {
  const auto program = [](int lines) {
    ToyProgram toy;
    for (int step = 0; step < 20; ++step) {
      for (int i = 0; i < 24; ++i) {
        toy.at({script_line(100 + i % lines)});
        toy.host(10 * kUs);
        toy.kernel("layer" + std::to_string(i), 2 * kUs);
      }
    }
    return toy;
  };
  EXPECT_TRUE(origin_of_rule(program(24), "launch_bound").lines.empty());
  EXPECT_THAT(shown_lines(program(3)), HasSubstr("This happens at train.py:100 and 2 other lines."));
}

TEST(LineTotals, APauseThatTheSamplerMissedHasNoLine) {
  ToyProgram toy = starved_program({script_line(23)});
  toy.host(8000 * kUs);
  toy.at({script_line(40)});
  toy.kernel("late", 10 * kUs);
  const LineSummaries lines = summarize(toy.run()).explanation.lines;
  EXPECT_EQ(lines.without_line.value().idle_ns / (100 * kUs), 80);
  EXPECT_LT(row_of_line(lines, 40).idle_ns, 100 * kUs);
  EXPECT_THAT(shown_lines(toy, "text", Depth::full), HasSubstr("of the idle time (8.00 ms) has no line."));
}

TEST(LineTotals, SumToThoseOfTheDevice) {
  ToyProgram toy = starved_program({script_line(23), loader_frame()});
  toy.at({loader_frame()});
  toy.kernel("of_a_library", 1000 * kUs);
  const Summary summary = summarize(toy.run());
  const LineSummaries& lines = summary.explanation.lines;
  LineTotals all = lines.without_line.value();
  EXPECT_EQ(all.gpu_ns(), 1000 * kUs);
  for (const LineSummary& row : lines.rows) all.merge(row);
  EXPECT_EQ(all.gpu_ns(), summary.devices.at(0).gpu_ns());
  EXPECT_EQ(all.idle_ns, summary.devices.at(0).split_ns.idle);
  EXPECT_EQ(lines.rows.at(0).where.line, 23);
  EXPECT_EQ(row_of_line(lines, 23).idle_ns, 19 * 20'000 * kUs);
  EXPECT_EQ(row_of_line(lines, 27).kernel_count, 40);
  EXPECT_EQ(row_of_line(lines, 27).kernel_ns, 20 * 2100 * kUs);
  EXPECT_EQ(row_of_line(lines, 25).all_copies().ns, 20 * 402 * kUs);
  EXPECT_EQ(row_of_line(lines, 25).wait_ns, 0);
  EXPECT_EQ(row_of_line(lines, 32).wait_count, 20);
  EXPECT_GT(row_of_line(lines, 32).wait_ns, 20 * 2400 * kUs);
  EXPECT_THAT(shown_lines(toy, "text", Depth::full), HasSubstr("of the GPU time (1.00 ms) has no line."));
}

TEST(LineTotals, OfTheSteadyStateLeaveOutStartUp) {
  ToyProgram toy;
  toy.at({script_line(5)});
  toy.kernel("init", 10 * kUs);
  toy.sampled(500'000 * kUs);
  for (int step = 0; step < 20; ++step) {
    toy.at({script_line(27)});
    for (const char* name : {"forward", "backward", "multi_tensor_apply_kernel"}) toy.kernel(name, 500 * kUs);
    toy.read();
  }
  const RunExplanation explanation = toy.explain();
  EXPECT_EQ(explanation.lines.rows.at(0).where.line, 5);
  const SteadyState& steady = explanation.steady.value();
  ASSERT_EQ(steady.lines.rows.size(), 1);
  EXPECT_EQ(steady.lines.rows[0].kernel_ns, steady.devices.at(0).account.kernel_ns);
}

TEST(LineTotals, AutogradsPausesAreItsCallers) {
  ToyProgram toy;
  toy.at({script_line(27)});
  toy.kernel("forward", 10 * kUs);
  toy.host(100 * kUs);
  toy.at({script_line(26)});
  toy.sampled(5000 * kUs);
  toy.on_thread(1);
  toy.at({script_line(28)});
  toy.kernel("backward", 10 * kUs);
  EXPECT_EQ(row_of_line(toy.explain().lines, 26).idle_ns, 5000 * kUs);
}

TEST(LineTotals, HaveNoIdleTimeBetweenChosenKernels) {
  const AnalysisOptions options{.filter = {.kernels = {"forward"}}};
  gpuwork::Run run = starved_program({script_line(23)}).run();
  filter_run(run, options.filter);
  const Json line = summary_json(summarize(run, options)).at("lines").at(0);
  EXPECT_EQ(line.at("kernel_count"), 20);
  EXPECT_TRUE(line.at("idle_ns").is_null());
}

TEST(LineTotals, FollowTheBoundaryOfOwnCode) {
  const gpuwork::Run run = starved_program({script_line(23), loader_frame()}).run();
  EXPECT_EQ(summarize(run, {.code = {.own = {"torch/"}}}).explanation.lines.rows.at(0).where.function, "__next__");
  const Summary none = summarize(run, {.code = {.library = {"train.py"}}});
  EXPECT_TRUE(none.explanation.findings.at(0).origin.lines.empty());
  EXPECT_THAT(render(result_of(run, none)), HasSubstr("--own-code"));
}

TEST(LineTable, ShortensPathsOnlyForPeopleAndKeepsThemText) {
  const ToyProgram toy = starved_program({{"/a/x/util.py", 3, "f"}}, [](std::int64_t line) {
    return line == 27 ? Frame{"=<b>*\x1b.py", line, "<script>"} : Frame{"/a/y/util.py", line, "g"};
  });
  EXPECT_THAT(shown_lines(toy), HasSubstr("\nx/util.py:3 in f"));
  EXPECT_THAT(shown_lines(toy), Not(HasSubstr("\x1b")));
  EXPECT_THAT(shown_lines(toy, "markdown"), HasSubstr(R"(=&lt;b&gt;\*)"));
  EXPECT_THAT(shown_lines(toy, "html"), Not(HasSubstr("<b>*")));
  const gpuwork::Run run = toy.run();
  const Summary summary = summarize(run);
  const Table table = summary_table("lines", run, summary);
  const std::string csv = render(result_of(run, summary, table), "csv");
  EXPECT_THAT(csv, HasSubstr("x/util.py:3 in f,0,0,0,0,380000000,0,0,/a/x/util.py,3,f\n"));
  EXPECT_THAT(csv, HasSubstr(",'=<b>"));
}

TEST(LineTable, IdleTimeBeforeACopyOnXlasThreadBelongsToTheLineThatWaitsForIt) {
  const Summary summary = summarize(load_run(source_file("tests/data/h200_jax_lines.json.gz")));
  const LineSummaries& lines = summary.explanation.steady.value().lines;
  EXPECT_EQ(lines.rows.at(0).where.line, 35);  // np.asarray(field)
  EXPECT_LT(lines.without_line.value().idle_ns, summary.devices.at(0).split_ns.idle / 50);
}

TEST(LineTable, ARunWithoutStacksSaysNothingOfLines) {
  ToyProgram toy = starved_program({});
  Timeline& timeline = toy.raw.timeline;
  std::ranges::fill(timeline.calls.stack, kNone);
  timeline.stacks = {};
  timeline.frames.clear();
  const Json summary = summary_json(summarize(toy.run()));
  EXPECT_TRUE(summary.at("findings").at(0).at("where").is_null());
  EXPECT_TRUE(summary.at("gaps").at(0).at("where").is_null());
  EXPECT_EQ(summary.at("lines"), Json::array());
  const std::string text = shown_lines(toy, "text", Depth::full);
  for (const char* words : {"Line", "Where", "This happens", "--own-code"}) EXPECT_THAT(text, Not(HasSubstr(words)));
}

}  // namespace
}  // namespace gpuwork::test
