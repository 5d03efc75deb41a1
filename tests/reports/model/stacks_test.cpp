#include "reports/model/stacks.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/base/error.hpp"
#include "reports/base/lists.hpp"
#include "reports/model/check.hpp"
#include "reports/model/filter.hpp"
#include "reports/model/merge.hpp"
#include "reports/model/normalize.hpp"
#include "tests/support/made_runs.hpp"

namespace gpuwork {
namespace {

using Functions = std::vector<std::string>;

Index push_frames(Timeline& timeline, const std::vector<Frame>& frames) {
  StackBuilder builder(timeline);
  Index stack = kNone;
  for (const Frame& frame : frames) stack = builder.push(stack, frame);
  return stack;
}

Functions functions_in(const Timeline& timeline, Index stack) {
  return transformed(frames_of(timeline, stack), [&](Index frame) { return timeline.frames[frame].function; });
}

/// `main` calls each function, which launches a kernel of its name and is then sampled.
Run run_calling(const Functions& functions, std::int64_t start_unix_ns = 0) {
  Run run = test::blank_recording();
  run.start_unix_ns = start_unix_ns;
  for (Ns time = 0; const std::string& function : functions) {
    const Index stack = push_frames(run.timeline, {{"a.py", 1, "main"}, {"a.py", 5, function}});
    test::add_launched(run, {.name = function}, time, time + 100, 50);
    run.timeline.calls.stack.back() = stack;
    run.timeline.host_samples.add({time + 20, 100, 0, stack});
    time += 1000;
  }
  normalize(run.timeline);
  return run;
}

TEST(StackBuilder, StoresEachFrameAndStackOnce) {
  Timeline timeline;
  const Frame main{"a.py", 1, "main"}, f{"a.py", 5, "f"};
  const Index first = push_frames(timeline, {main, f}), recursive = push_frames(timeline, {main, f, f});
  EXPECT_EQ(push_frames(timeline, {main, f}), first);
  EXPECT_EQ(timeline.frames.size(), 2);
  EXPECT_EQ(timeline.stacks.size(), 3);
  EXPECT_EQ(functions_in(timeline, recursive), (Functions{"main", "f", "f"}));
  EXPECT_EQ(functions_in(timeline, kNone), Functions());
}

TEST(OwnCode, IsTheInnermostFrameOutsideLibraries) {
  Timeline timeline;
  const Index stack = push_frames(timeline, {{"/me/train.py", 9, "main"},
                                             {"/pkg/torch/module.py", 2, "call", true},
                                             {"/me/model.py", 4, "forward"},
                                             {"/pkg/torch/linear.py", 7, "linear", true},
                                             {"/pkg/other/ops.py", 3, "matmul", true}});
  const auto own_and_callee = [&](const CodeBoundary& boundary) {
    const OwnCode own(timeline, boundary);
    return transformed(std::vector{own.frame(stack), own.callee(stack)},
                       [&](Index frame) { return frame == kNone ? "" : timeline.frames[frame].function; });
  };
  EXPECT_EQ(own_and_callee({}), (Functions{"forward", "linear"}));
  EXPECT_EQ(own_and_callee({.own = {"/torch/"}}), (Functions{"linear", "matmul"}));
  EXPECT_EQ(own_and_callee({.own = {"pkg/*.py"}}), (Functions{"matmul", ""}));
  EXPECT_EQ(own_and_callee({.library = {"model.py"}}), (Functions{"main", "call"}));
  EXPECT_EQ(own_and_callee({.own = {"/torch/"}, .library = {"linear.py"}}), (Functions{"forward", "linear"}));
  EXPECT_EQ(own_and_callee({.library = {"/me/"}}), (Functions{"", ""}));
  EXPECT_EQ(OwnCode(timeline, {}).frame(kNone), kNone);
}

TEST(OwnCode, PrefersAFrameWithALine) {
  Timeline timeline;
  const Frame stripped{"/me/libsolve.so", 0, "solve"};
  const Index called = push_frames(timeline, {{"/me/main.cu", 8, "main"}, stripped});
  const Index alone = push_frames(timeline, {{"/me/app", 0, "main"}, stripped});
  const OwnCode own(timeline, {});
  EXPECT_EQ(timeline.frames[own.frame(called)].line, 8);
  EXPECT_EQ(timeline.frames[own.frame(alone)], stripped);
}

TEST(Stacks, AreSharedByMergedRuns) {
  const Timeline timeline = merge_runs({run_calling({"f", "g"}), run_calling({"h", "f"}, 1'000'000)}).timeline;
  EXPECT_EQ(timeline.frames.size(), 4);
  EXPECT_EQ(timeline.stacks.size(), 4);
  ASSERT_EQ(timeline.host_samples.size(), 4);
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(functions_in(timeline, timeline.operations.stack[i]), (Functions{"main", timeline.work_of(i).name}));
    EXPECT_EQ(timeline.host_samples.stack[i], timeline.calls.stack[i]);
    EXPECT_EQ(timeline.host_samples.thread[i], timeline.calls.thread[i]);
    EXPECT_EQ(timeline.host_samples.start_ns[i], timeline.calls.start_ns[i] + 20);
  }
}

TEST(Stacks, StayWithWhatAFilterKeeps) {
  gpuwork::Run run = run_calling({"f", "g", "h"});
  filter_run(run, {.from_ns = 1000, .to_ns = 1900});
  const Timeline& timeline = run.timeline;
  ASSERT_EQ(timeline.operations.size(), 1);
  EXPECT_EQ(functions_in(timeline, timeline.operations.stack[0]), (Functions{"main", "g"}));
  EXPECT_EQ(timeline.host_samples.stack, timeline.operations.stack);
}

TEST(Stacks, AParentMustBeAnEarlierRow) {
  EXPECT_NO_THROW(check_run(run_calling({"f"}), "run.json"));
  for (const Index parent : {0, 1, 2, -2}) {
    gpuwork::Run run = run_calling({"f"});
    run.timeline.stacks.parent[0] = parent;
    EXPECT_THAT([&] { check_run(run, "run.json"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("timeline.stacks.parent")))
        << parent;
  }
}

}  // namespace
}  // namespace gpuwork
