#include <fmt/core.h>

#include <sstream>

#include "reports/model/own_code.hpp"
#include "reports/model/stacks.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

/// scripts/test names one of each supported version.
std::vector<std::string> pythons() {
  const char* named = std::getenv("GPUWORK_PYTHONS");
  std::istringstream list(named != nullptr ? named : "python3");
  std::vector<std::string> paths;
  for (std::string path; std::getline(list, path, ':');) paths.push_back(path);
  return paths;
}

class PythonStacks : public RecordedGuest {
 protected:
  Outcome record_case(const std::string& python, const std::string& name, const std::string& flags = "") {
    return record(fmt::format("{} {} {} {}", shell_word(python),
                              shell_word(source_file("tests/profiler/stacks/guests/launches.py")),
                              shell_word(built_file("tests/stand_in/libcudart_stand_in.so")), name),
                  "", "--no-telemetry --no-calibration " + flags);
  }

  static std::string text_of(const Timeline& timeline, Index stack) {
    std::string text;
    for (const Index index : frames_of(timeline, stack)) {
      const Frame& frame = timeline.frames[index];
      text += fmt::format("\t{}:{} {}", frame.file, frame.line, frame.function);
    }
    return text;
  }

  void expect_tracebacks(const std::string& name, std::size_t launches) {
    for (const std::string& python : pythons()) {
      SCOPED_TRACE(python);
      const Outcome outcome = record_case(python, name);
      ASSERT_EQ(outcome.status, 0) << outcome.err;
      const Timeline timeline = report().timeline;
      std::set<std::string> recorded;
      for (std::size_t i = 0; i < timeline.operations.size(); ++i) {
        const std::string& kernel = timeline.work_of(i).name;
        if (kernel != "unchecked") recorded.insert(kernel + text_of(timeline, timeline.operations.stack[i]));
      }
      EXPECT_EQ(recorded.size(), launches);
      std::istringstream expected(outcome.out);
      for (std::string line; std::getline(expected, line);) {
        const auto found = recorded.lower_bound(line.substr(0, line.find('\t') + 1));
        ASSERT_EQ(found == recorded.end() ? "" : *found, line);
        recorded.erase(found);
      }
      EXPECT_TRUE(recorded.empty());
    }
  }
};

TEST_F(PythonStacks, EqualTracebacksInPlainCode) { expect_tracebacks("plain", 406); }
TEST_F(PythonStacks, EqualTracebacksInThreads) { expect_tracebacks("threads", 900); }
TEST_F(PythonStacks, EqualTracebacksInGenerators) { expect_tracebacks("generators", 8); }
TEST_F(PythonStacks, EqualTracebacksUnderAsyncio) { expect_tracebacks("tasks", 7); }
TEST_F(PythonStacks, EqualTracebacksOf500Frames) { expect_tracebacks("deep", 4); }
TEST_F(PythonStacks, EqualTracebacksOfCodeThatIsFreed) { expect_tracebacks("freed_code", 303); }
TEST_F(PythonStacks, EqualTracebacksAfterAFork) { expect_tracebacks("fork", 3); }
TEST_F(PythonStacks, EqualTracebacksWhileTheInterpreterShutsDown) { expect_tracebacks("shutdown", 2); }
TEST_F(PythonStacks, OfAutogradsThreadLieInsideThoseOfItsCaller) { expect_tracebacks("backward", 29); }
TEST_F(PythonStacks, OfAGraphsNodeAreItsCapturesInsideItsReplays) { expect_tracebacks("graph", 2); }

TEST_F(PythonStacks, OfXlasWorkersAloneAreWhereTheProgramWas) {
  const Outcome outcome = record_case(pythons().back(), "worker");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Timeline timeline = report().timeline;
  const OwnCode own(timeline, {.library = {"stand_in"}});
  const std::vector<Index>& stacks = timeline.operations.stack;
  EXPECT_EQ(timeline.frames.at(own.frame(stacks.at(0))).function, "transfer");
  EXPECT_EQ(timeline.frames.at(own.callee(stacks.at(0))).function, "on a worker thread");
  EXPECT_EQ(own.frame(stacks.at(1)), kNone);
}

TEST_F(PythonStacks, SamplesNameASleepAndTheCollector) {
  for (const std::string& python : pythons()) {
    SCOPED_TRACE(python);
    ASSERT_EQ(record_case(python, "gaps").status, 0);
    const Timeline timeline = report().timeline;
    const OwnCode own(timeline, {});
    const HostSamples& samples = timeline.host_samples;
    std::set<std::string> places;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (i > 0) {
        EXPECT_GE(samples.start_ns[i], samples.time(i - 1).end);
      }
      const Index stack = samples.stack[i];
      if (own.frame(stack) == kNone) continue;
      places.insert(timeline.frames[own.frame(stack)].function + " " +
                    timeline.frames[timeline.stacks.frame[stack]].function);
    }
    EXPECT_TRUE(places.contains("sleeper sleeper"));
    EXPECT_TRUE(places.contains("collector garbage collection"));
    EXPECT_FALSE(places.contains("sleeper garbage collection"));
  }
}

TEST_F(PythonStacks, SamplesInsideGeneratorsAreWhole) {
  for (const std::string& python : pythons()) {
    ASSERT_EQ(record_case(python, "encoder").status, 0);
    const Timeline timeline = report().timeline;
    EXPECT_GT(timeline.host_samples.size(), 0) << python;
    for (const Index stack : timeline.host_samples.stack) {
      const std::string& outermost = timeline.frames[frames_of(timeline, stack).front()].function;
      ASSERT_TRUE(outermost != "numbers" && outermost != "<genexpr>") << python << text_of(timeline, stack);
    }
  }
}

TEST_F(PythonStacks, AreStoredOnce) {
  ASSERT_EQ(record_case(pythons().front(), "plain").status, 0);
  const Timeline timeline = report().timeline;
  const std::set<Index> distinct(timeline.calls.stack.begin(), timeline.calls.stack.end());
  EXPECT_EQ(distinct.size(), 6);
}

TEST_F(PythonStacks, AreLeftOutOnRequest) {
  ASSERT_EQ(record_case(pythons().front(), "gaps", "--no-stacks").status, 0);
  const gpuwork::Run run = report();
  EXPECT_EQ(run.timeline.operations.size(), 4);
  EXPECT_TRUE(run.timeline.frames.empty());
  EXPECT_EQ(run.settings.at("stacks"), "off");
}

TEST_F(PythonStacks, OfAnUnknownInterpreterAreNotGuessedAt) {
  for (const std::string version : {"3.9.2", "3.15.0", "3.14.0b1", "3.12.1"}) {
    // The last lacks the other exports of a real one.
    write_file(folder / "python.cpp",
               R"(extern "C" void start(), launch(const char*); int main() { start(), launch("k"); }
                                         extern "C" const char* Py_GetVersion() { return ")" +
                   version + " (main)\"; }");
    const std::string libraries = shell_word(built_file("tests/stand_in"));
    const Outcome outcome = record("./python",
                                   fmt::format("c++ -rdynamic python.cpp -o python -L{0} -Wl,-rpath,{0} "
                                               "-lcudart_stand_in &&",
                                               libraries),
                                   "--no-telemetry --no-calibration");
    EXPECT_TRUE(says(outcome, ("Python " + version + " is not known, so there are no stacks").c_str())) << outcome.err;
    const gpuwork::Run run = report();
    EXPECT_EQ(run.timeline.operations.size(), 1);
    EXPECT_TRUE(run.timeline.frames.empty());
    EXPECT_TRUE(run.complete());
  }
}

}  // namespace
}  // namespace gpuwork::test
