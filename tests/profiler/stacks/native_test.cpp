#include <fmt/core.h>

#include "reports/model/own_code.hpp"
#include "reports/model/stacks.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

class NativeStacks : public RecordedGuest {
 protected:
  Outcome record_built_with(const std::string& options, const std::string& flags = "") {
    const std::string build =
        fmt::format(GPUWORK_NVCC " {1} {2} -o solver -cudart none -L{0} -Xlinker -rpath,{0} -lcudart_stand_in && {3}",
                    shell_word(built_file("tests/stand_in")), options, shell_word(source), after_build);
    return record("./solver", build, "--no-telemetry --no-calibration " + flags);
  }

  static std::vector<Frame> own_frames(const Timeline& timeline) {
    const OwnCode own(timeline, {.library = {"stand_in"}});
    return transformed(timeline.operations.stack, [&](Index stack) {
      return own.frame(stack) == kNone ? Frame() : timeline.frames[own.frame(stack)];
    });
  }

  void expect_lines(const std::string& options) {
    const Outcome outcome = record_built_with(options);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Timeline timeline = report().timeline;
    std::string lines;
    for (const Frame& frame : own_frames(timeline)) {
      EXPECT_EQ(frame.file, source.lexically_normal());
      lines += fmt::format("{}\n", frame.line);
    }
    EXPECT_EQ(lines, outcome.out);

    const auto callers = [&](std::size_t launch) {
      std::string text;
      for (const Index index : frames_of(timeline, timeline.operations.stack.at(launch))) {
        const Frame& frame = timeline.frames[index];
        if (!frame.library && frame.line > 0) text += fmt::format("{}:{} ", frame.function, frame.line);
      }
      return text;
    };
    for (const std::size_t round : {0, 5, 10}) {
      EXPECT_EQ(callers(round + 1), "main:31 solver::sweep:23 solver::inlined:18 ");
      EXPECT_EQ(callers(round + 2), "main:32 solver::sweep:22 ");
    }
  }

  std::string after_build;
  const std::filesystem::path source = source_file("tests/profiler/stacks/guests/launches.cu");
};

TEST_F(NativeStacks, GiveEachLaunchItsLineAndItsCallers) { expect_lines("-g"); }

TEST_F(NativeStacks, FollowInliningInOptimisedCode) { expect_lines("-g -O2"); }

TEST_F(NativeStacks, AreNamedFromADebugFileBesideTheProgram) {
  after_build =
      "objcopy --only-keep-debug solver solver.debug && objcopy -S --add-gnu-debuglink=solver.debug solver &&";
  expect_lines("-g -O2");
}

TEST_F(NativeStacks, HaveLinesWithSplitDebugInformation) {
  const Outcome outcome = record_built_with("-g -Xcompiler -gsplit-dwarf");
  std::string lines;
  for (const Frame& frame : own_frames(report().timeline)) lines += fmt::format("{}\n", frame.line);
  EXPECT_EQ(lines, outcome.out);
}

TEST_F(NativeStacks, GiveTheFunctionWithoutDebugInformation) {
  ASSERT_EQ(record_built_with("-O2", "--keep-journal").status, 0);
  const std::vector<Frame> frames = own_frames(report().timeline);
  EXPECT_EQ(frames.at(0), (Frame{std::filesystem::canonical(folder / "solver"), 0, "solver::sweep"}));
  EXPECT_EQ(frames.at(4).function, "main");

  write_file(folder / "solver", "another build");
  const gpuwork::Run recovered = load_run(folder / "run.json.journal");
  EXPECT_TRUE(own_frames(recovered.timeline).at(0).function.starts_with("0x"));
  EXPECT_TRUE(recovered.warnings.at(0).ends_with(
      "solver is missing or has changed since it ran, so its frames have no names."));
}

}  // namespace
}  // namespace gpuwork::test
