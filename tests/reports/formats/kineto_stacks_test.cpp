#include <fmt/core.h>
#include <gtest/gtest.h>

#include "reports/base/join.hpp"
#include "reports/base/lists.hpp"
#include "reports/formats/kineto_frames.hpp"
#include "reports/formats/load.hpp"
#include "reports/model/own_code.hpp"
#include "reports/model/stacks.hpp"
#include "tests/support/files.hpp"

namespace gpuwork {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* kRunBackward = "<built-in method run_backward of torch._C._EngineBase object at 0x7f00>";

class KinetoStacks : public testing::Test {
 protected:
  /// In microseconds. The file gets the events in reverse.
  void add(std::string_view category, int thread, std::string_view name, Ns start, Ns end) {
    events.insert(events.begin(),
                  fmt::format(R"({{"ph":"X","cat":"{}","name":"{}","pid":1,"tid":{},"ts":{},"dur":{}}})", category,
                              name, thread, start, end - start));
  }
  void frame(int thread, std::string_view name, Ns start, Ns end) { add("python_function", thread, name, start, end); }
  void call(int thread, Ns start) { add("cuda_runtime", thread, "cudaEventRecord", start, start + 2); }
  void engine(int thread, Ns start, Ns end) {
    add("cpu_op", thread, "autograd::engine::evaluate_function: X", start, end);
  }

  void load() {
    const test::TempDir folder;
    test::write_file(folder / "trace.json", fmt::format(R"({{"traceEvents": [{}]}})", join(events, ",")));
    timeline = load_run(folder / "trace.json").timeline;
  }
  Texts functions_of(const std::vector<Index>& stacks) {
    const auto function = [&](Index frame) { return timeline.frames[frame].function; };
    return transformed(stacks,
                       [&](Index stack) { return join(transformed(frames_of(timeline, stack), function), " "); });
  }

  Texts events;
  Timeline timeline;
};

TEST(KinetoFrames, HaveTheFileAndTheFunctionButNotTheLineThatRan) {
  EXPECT_EQ(kineto_frame("my (old) model.py(12): forward"), (Frame{"my (old) model.py", 12, "forward", false, true}));
  EXPECT_EQ(kineto_frame("nn.Module: Linear_31"), (Frame{"", 0, "nn.Module: Linear", true, false}));
  EXPECT_EQ(kineto_frame("<built-in method item of Tensor object>").function, "Tensor.item");
  EXPECT_EQ(kineto_frame("<built-in method matmul of type object>").function, "matmul");
  EXPECT_EQ(kineto_frame("<built-in function sleep>").function, "sleep");
  EXPECT_EQ(kineto_frame("a.py(-1): f").line, 0);
  for (const char* odd : {"", "FRAME", "): ", "a.py(x): f", "nn.Module: "})
    EXPECT_EQ(kineto_frame(odd), (Frame{.function = odd, .library = true}));
}

TEST(KinetoFrames, TellPackagesFromTheUsersFilesWithoutTheirFolders) {
  for (const char* file :
       {"torch/nn/modules/module.py", R"(torch\optim\adam.py)", "threading.py", "logging/__init__.py",
        "typing_extensions.py", "datasets/formatting/formatting.py", "<frozen os>", "<string>",
        "/tmp/torchinductor_me/ab/cab.py", "lib/python3.12/site-packages/rare/a.py"})
    EXPECT_TRUE(kineto_frame(fmt::format("{}(1): f", file)).library) << file;
  for (const char* file : {"train.py", "models/resnet.py", "datasets/coco.py", "torch_utils.py", "lib/model.py",
                           "utils/logging.py", "/home/me/torch/a.py", R"(C:\work\model\unet.py)", "<stdin>"})
    EXPECT_FALSE(kineto_frame(fmt::format("{}(1): f", file)).library) << file;
}

TEST_F(KinetoStacks, EachCallHasTheFramesAroundItAndOnlyThoseAreKept) {
  frame(1, "profile.py(9): <module>", 0, 100);
  frame(1, "copy.py(3): launches_nothing", 5, 10);
  frame(1, "torch/a.py(3): first", 10, 30);
  frame(1, "torch/a.py(8): rounded_up", 20, 31);
  frame(1, "torch/a.py(20): second", 30, 50);
  frame(2, "threading.py(1): elsewhere", 0, 100);
  for (const Ns start : {12, 22, 30, 60, 110}) call(1, start);
  load();
  EXPECT_EQ(functions_of(timeline.calls.stack),
            (Texts{"<module> first", "<module> first rounded_up", "<module> second", "<module>", ""}));
  EXPECT_EQ(timeline.frames.size(), 4);
  const Index own = OwnCode(timeline, {}).frame(timeline.calls.stack[1]);
  ASSERT_NE(own, kNone) << "the script has a standard module's name";
  EXPECT_EQ(timeline.frames[own].file, "profile.py");
}

TEST_F(KinetoStacks, AutogradWorksForTheThreadThatIsInBackward) {
  frame(1, "a.py(1): one", 0, 100);
  frame(1, kRunBackward, 10, 50);
  engine(1, 11, 13);
  frame(2, "a.py(5): two", 0, 100);
  frame(2, kRunBackward, 40, 80);
  engine(3, 14, 90);
  frame(3, "a.py(9): hook", 20, 30);
  for (const Ns start : {15, 22, 44, 60, 85}) call(3, start);
  call(4, 16);
  load();
  const std::string backward = " torch._C._EngineBase.run_backward";
  EXPECT_EQ(functions_of(timeline.calls.stack),
            (Texts{"one" + backward, "", "one" + backward + " hook", "", "two" + backward, ""}));
}

TEST_F(KinetoStacks, SamplesTheLongStretchesBetweenALaunchingThreadsCalls) {
  frame(1, "a.py(1): main", 0, 4304);
  frame(1, "<built-in function sleep>", 1102, 3502);
  frame(2, "a.py(5): makes_no_call", 0, 4000);
  for (const Ns start : {0, 300, 4302}) call(1, start);
  load();
  const HostSamples& samples = timeline.host_samples;
  EXPECT_EQ(functions_of(samples.stack), (Texts{"main", "main sleep", "main"}));
  EXPECT_EQ(samples.start_ns, (std::vector<Ns>{302'000, 1'102'000, 3'502'000}));
  EXPECT_EQ(samples.duration_ns, (std::vector<Ns>{800'000, 2'400'000, 800'000}));
}

TEST_F(KinetoStacks, AVeryLongStretchHasFewSamples) {
  call(1, 0);
  for (Ns i = 0; i < 1000; ++i) frame(1, fmt::format("a.py({}): f", i), 2 + i * 1000, 2 + (i + 1) * 1000);
  load();
  ASSERT_EQ(timeline.host_samples.size(), 64);
  EXPECT_EQ(timeline.host_samples.time(63).end, 1'000'002'000);
}

}  // namespace
}  // namespace gpuwork
