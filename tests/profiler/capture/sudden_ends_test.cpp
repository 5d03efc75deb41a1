// Programs that end without their exit handlers keep their work, and end as they would have.
#include "reports/journal/loss.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

using SuddenEnds = RecordedGuest;

TEST_F(SuddenEnds, KeepTheWorkAndTheStatus) {
  for (const auto& [steps, status, kernels] : std::vector<std::tuple<std::string, int, std::size_t>>{
           {"cuda launch _exit", 5, 1},
           {"cuda launch quick_exit", 5, 1},
           {"cuda launch _exit_in_handler", 5, 1},
           {"cuda launch terminate pause", 143, 1},
           {"cuda launch end_as_python_after_ctrl_c", 130, 1},
           {"cuda launch ignored_interrupt launch", 0, 2},
           {"cuda launch execl", 0, 2},
           {"cuda launch execle", 5, 1},
           {"cuda launch execvp kill", 0, 1},
           {"cuda launch fork launch", 0, 2},
           {"own_handler cuda launch terminate launch", 0, 2},
           {"cuda launch chaining_handler terminate launch", 0, 2}}) {
    EXPECT_EQ(record(guest(steps)).status, status) << steps;
    const gpuwork::Run run = report();
    EXPECT_EQ(run.timeline.operations.size(), kernels) << steps;
    EXPECT_TRUE(run.complete()) << steps;
  }
}

TEST_F(SuddenEnds, RecordingGoesOnAfterAnExecThatFails) {
  EXPECT_EQ(record(guest("cuda launch failed_exec launch")).out, "ENOENT");
  EXPECT_EQ(report().timeline.operations.size(), 2);
  EXPECT_TRUE(report().complete());
  record(guest("cuda launch failed_exec launch kill"));
  EXPECT_TRUE(report().loss.contains(loss::kUnfinishedProcesses));
}

}  // namespace
}  // namespace gpuwork::test
