// `gpuwork watch --cost` on jobs that make some 20,000 calls a second.
#include "tests/gpu/gpu_test.hpp"

namespace gpuwork::test {
namespace {

class WatchedCost : public GpuTest {
 protected:
  /// The first pause may last over 20 s.
  Measured watch(const std::string& percent, const std::string& job) {
    const Outcome outcome = run_shell(gpuwork() + " watch -q --cost " + percent + " -o " + shell_word(folder / job) +
                                      " -- " + guest() + " " + job + " 25000");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Measured result{outcome, load_run(folder / job)};
    result.summary = summarize(result.run);
    return result;
  }
  void expect_launches_in_later_windows(const std::string& job) {
    const Measured result = watch("10", job);
    EXPECT_GT(result.run.timeline.windows.size(), 1) << result.outcome.err;
    EXPECT_LT(result.unlinked(), std::ssize(result.run.timeline.operations) / 100) << result.outcome.err;
    EXPECT_NEAR(result.kernels_per_launch(), 1, 0.02);
  }
};

TEST_F(WatchedCost, KeepsTheLaunchesOfThreadsThatRunAtOnce) { expect_launches_in_later_windows("pair"); }

TEST_F(WatchedCost, KeepsTheLaunchesOfThreadsThatTakeTurns) { expect_launches_in_later_windows("relay"); }

TEST_F(WatchedCost, KeepsTheKernelsOfAThreadWhoseQueueIsFull) { expect_launches_in_later_windows("queued"); }

TEST_F(WatchedCost, OpensNoSecondWindowThatTheJobCannotAfford) {
  const Measured result = watch("5", "relay");
  EXPECT_NE(result.outcome.err.find("Tracing stayed off after its first window"), std::string::npos);
  EXPECT_EQ(result.run.timeline.windows.size(), 1);
}

}  // namespace
}  // namespace gpuwork::test
