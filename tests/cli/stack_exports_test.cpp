// What `export` makes of a report with stacks.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "reports/formats/json/json.hpp"
#include "reports/formats/load.hpp"
#include "reports/model/normalize.hpp"
#include "reports/model/stacks.hpp"
#include "reports/summary/report_writer.hpp"
#include "tests/support/files.hpp"
#include "tests/support/made_runs.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork {
namespace {

class StackExports : public testing::Test {
 protected:
  void launch(const Work& work, Index stack, Ns duration_ns) {
    const Ns start = 10'000 * std::ssize(run.timeline.calls) + 500;
    test::add_launched(run, work, start, start + 2000, duration_ns);
    run.timeline.calls.stack.back() = stack;
  }
  void launch_usual_work() {
    const Index main = stacks.push(kNone, {"/src/train.py", 29, "main"});
    const Index step = stacks.push(main, {"/env/site-packages/torch/adam.py", 7, "step", true, true});
    launch({.name = "void add<float>(float*)"}, step, 100);
    launch({.name = "void add<float>(float*)", .shape = LaunchShape{}}, step, 20);
    launch(copy_work(CopyKind::HtoD, MemoryKind::pinned, MemoryKind::device), main, 7);
    launch({.name = "lone()"}, kNone, 5);
    run.timeline.host_samples.add({40'000, 3000, 0, step});
    run.timeline.host_samples.add(
        {43'000, 1000, 0, stacks.push(main, {.function = std::string(kGarbageCollection), .library = true})});
  }
  test::Outcome exported(std::vector<std::string> arguments) {
    normalize(run.timeline);
    write_report(run, summarize(run), report);
    arguments.insert(arguments.begin(), {"export", report});
    test::Outcome outcome = test::run_gpuwork(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
  }

  test::TempDir folder;
  std::filesystem::path report = folder / "run.json";
  gpuwork::Run run = test::blank_recording();
  StackBuilder stacks{run.timeline};
};

TEST_F(StackExports, AReportReadsBackEqualAndMayLackItsStacks) {
  launch_usual_work();
  run.timeline.operations.stack[0] = stacks.push(1, {"/bin/app", 0, ""});
  exported({"-o", folder / "again.json"});
  EXPECT_TRUE(load_run(folder / "again.json").timeline == run.timeline);

  const char* strip = "jq '.timeline |= del(.frames, .stacks, .host_samples, .calls.stack, .operations.stack)' ";
  test::write_file(report, test::run_shell(strip + test::shell_word(report)).out);
  EXPECT_EQ(load_run(report).timeline.operations.stack, std::vector<Index>(4, kNone));
}

TEST_F(StackExports, FoldedStacksHoldAllGpuTimeAndObeyTheFilters) {
  launch_usual_work();
  const std::string add = "main (train.py:29);step (torch/adam.py:7);add<float> 120\n";
  const std::string all = "[no stack];lone 5\nmain (train.py:29);copy HtoD 7\n" + add;
  EXPECT_EQ(exported({"--format", "folded"}).out, all);
  EXPECT_EQ(exported({"--format", "folded", "--kernel", "add"}).out, add);
  EXPECT_EQ(exported({"-o", folder / "a.folded"}).err, "");
  EXPECT_EQ(test::read_file(folder / "a.folded"), all);
  EXPECT_NE(exported({"--format", "json", "-o", folder / "a.folded"}).err.find("its name says folded"),
            std::string::npos);
}

TEST_F(StackExports, FoldedPathsStartAtThePackageOrAtTheFolderOfTheUsersFiles) {
  Index stack = stacks.push(kNone, {"/usr/lib/python3.12/asyncio/events.py", 1, "a", true});
  for (const char* file : {"/src/app/models/a.py", "/src/app/main.py", "<stdin>"})
    stack = stacks.push(stack, {file, 2, "b"});
  launch({.name = "k"}, stack, 1);
  EXPECT_EQ(exported({"--format", "folded"}).out,
            "a (asyncio/events.py:1);b (models/a.py:2);b (main.py:2);b (<stdin>:2);k 1\n");
}

TEST_F(StackExports, NoNameBreaksAFoldedLine) {
  const Index odd = stacks.push(stacks.push(kNone, Frame{}), {"a;b\n.py", 1, "f\xff\r"});
  launch({.name = "k;1\n"}, odd, 1);
  launch({.name = ""}, odd, 2);
  launch({.kind = WorkKind::graph, .name = "graph 12"}, odd, 3);
  const char* frames = "[unknown];f\uFFFD\\x0d (a:b\\n.py:1);";
  EXPECT_EQ(exported({"--format", "folded"}).out, fmt::format("{0}k:1\\n 1\n{0}[unknown] 2\n{0}graph_12 3\n", frames));
}

TEST_F(StackExports, PerfettoGetsEachStackAtItsSliceAndTheUsersFrameAsAnArgument) {
  launch_usual_work();
  const Json trace = Json::parse(exported({"--format", "perfetto"}).out);
  std::vector<std::string> slices, samples;
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] == "X" && event["cat"] != "call")
      slices.push_back(fmt::format("{}|{}", event.value("name", ""), event["args"].value("where", "")));
    if (event["name"] != "ProfileChunk") continue;
    const Json& data = event["args"]["data"];
    std::map<int, std::string> paths;
    for (const Json& node : data["cpuProfile"]["nodes"]) {
      const std::string outer = node.contains("parent") ? paths.at(node["parent"]) : "";
      paths[node["id"]] = outer + node["callFrame"].value("functionName", "").substr(0, 4) + " ";
    }
    for (int i = 0, time_us = 0; const Json& node : data["cpuProfile"]["samples"]) {
      time_us += data["timeDeltas"][i++].get<int>();
      samples.push_back(paths.at(node) + std::to_string(time_us));
    }
  }
  const std::string where = "|main (/src/train.py:29)";
  EXPECT_EQ(slices, (std::vector<std::string>{"main (train.py:29)" + where, "garbage collection" + where,
                                              "void add<float>(float*)" + where, "void add<float>(float*)" + where,
                                              "copy HtoD" + where, "lone()|"}));
  EXPECT_EQ(samples, (std::vector<std::string>{"main step 1", "main step 11", "main 21", "main step 40", "main garb 43",
                                               "main step 3", "main step 13", "main 23"}));
}

TEST_F(StackExports, AVeryDeepStackKeepsItsOutermostFramesAndItsLast) {
  Index stack = kNone;
  for (int depth = 1; depth < 200'000; ++depth) stack = stacks.push(stack, {.function = "f"});
  launch({.name = "k"}, stacks.push(stack, {.function = "last"}), 9);
  std::string outermost;
  for (int depth = 0; depth < 1000; ++depth) outermost += "f;";
  EXPECT_EQ(exported({"--format", "folded"}).out, outermost + "… last;k 9\n");
  EXPECT_LT(exported({"--format", "perfetto"}).out.size(), 200'000);
  EXPECT_LT(exported({"--format", "html"}).out.size(), 2'000'000);
}

}  // namespace
}  // namespace gpuwork
