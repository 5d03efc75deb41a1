// Holds the lines that `record` names against the programs' source.
#include <sstream>

#include "reports/model/own_code.hpp"
#include "reports/model/stacks.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace gpuwork::test {
namespace {

class Lines : public GpuTest {
 protected:
  /// The text of a frame's line in the guest.
  static std::string source_of(const Timeline& timeline, Index frame) {
    if (frame == kNone || !timeline.frames[frame].file.ends_with("tests/programs/guest.cu")) return "";
    std::istringstream source(read_file(source_file("tests/programs/guest.cu")));
    std::string text;
    for (std::int64_t line = 0; line < timeline.frames[frame].line; ++line) std::getline(source, text);
    return text;
  }
};

TEST_F(Lines, EachLaunchCopyWaitAndAllocationHasItsOwn) {
  const Timeline timeline = measure("record", "-- " + guest() + " mixed").run.timeline;
  const OwnCode own(timeline, {});
  int checked = 0;
  for (std::size_t call = 0; call < timeline.calls.size(); ++call) {
    const std::string& name = timeline.names[timeline.calls.name[call]];
    if (!name.starts_with("cuda") && !name.starts_with("__cuda")) continue;
    const std::string text = source_of(timeline, own.frame(timeline.calls.stack[call]));
    EXPECT_NE(text.find(name.ends_with("LaunchKernel") ? "<<<" : name), std::string::npos) << name << ": " << text;
    ++checked;
  }
  EXPECT_GE(checked, 15);
}

TEST_F(Lines, OfAGraphsNodesAreThoseOfTheReplayAndThenOfTheCapture) {
  const Timeline timeline = measure("record", "-- " + guest() + " replays 5").run.timeline;
  ASSERT_EQ(timeline.operations.size(), 15);
  for (const Index stack : timeline.operations.stack) {
    std::string lines;
    for (const Index frame : frames_of(timeline, stack)) lines += source_of(timeline, frame);
    EXPECT_NE(lines.find("launch(3, ", lines.find("cudaGraphLaunch")), std::string::npos) << lines;
    EXPECT_NE(source_of(timeline, OwnCode(timeline, {}).frame(stack)).find("nothing<<<"), std::string::npos);
  }
}

}  // namespace
}  // namespace gpuwork::test
