// Holds live counters against work whose traffic is known.
#include "tests/gpu/gpu_test.hpp"

namespace gpuwork::test {
namespace {

class LiveCounters : public GpuTest {
 protected:
  static constexpr double kArrayBytes = 256 << 20;

  Measured sample(const std::string& flags) {
    return measure(
        "record", "--live-counters --no-calibration " + flags + " -- " + shell_word(built_file("tests/known_traffic")));
  }

  static bool is_forbidden(const gpuwork::Run& run) {
    return std::ranges::any_of(run.warnings, [](const std::string& text) {
      return text.starts_with("No live counters") && text.find("PRIVILEGES") != std::string::npos;
    });
  }

  static LiveUse use_of(const Summary& summary, std::string_view name) {
    for (const KernelSummary& kernel : summary.kernels) {
      if (kernel.name.starts_with(name) && kernel.live) return *kernel.live;
    }
    throw std::out_of_range(std::string(name) + " has no live counters: " + testing::PrintToString(summary.warnings));
  }
};

TEST_F(LiveCounters, GiveAnAddsBytesAlsoInAGraphAndNoneToItsNeighbour) {
  const Measured result = sample("");
  if (is_forbidden(result.run)) GTEST_SKIP() << result.run.warnings.front();
  EXPECT_EQ(result.run.warnings, std::vector<std::string>{});
  EXPECT_TRUE(result.run.complete());
  for (const auto& [name, error] :
       {std::pair("add_plain", 0.03), {"add_in_graph", 0.03}, {"add_after_pause", 0.1}, {"add_after_spin", 0.1}}) {
    const LiveUse use = use_of(result.summary, name);
    EXPECT_NEAR(use.dram_read_bytes.value_or(0) / (2 * kArrayBytes), 1, error) << name;
    EXPECT_NEAR(use.dram_write_bytes.value_or(0) / kArrayBytes, 1, error) << name;
    EXPECT_LT(use.tensor_active.value_or(0), 0.01) << name;
  }
  EXPECT_LT(use_of(result.summary, "spin").memory_share.value_or(1), 0.1);
  EXPECT_NEAR(result.summary.live.value().pcie_in_bytes.value_or(0) / (4 * kArrayBytes), 1.15, 0.2);
}

TEST_F(LiveCounters, LeaveTheHardwareToThePassThatCounts) {
  const Measured result = sample("--counters");
  if (is_forbidden(result.run)) GTEST_SKIP() << result.run.warnings.front();
  EXPECT_FALSE(result.run.counters.empty()) << testing::PrintToString(result.run.warnings);
  EXPECT_GT(use_of(result.summary, "add_plain").memory_share.value_or(0), 0.5);
}

}  // namespace
}  // namespace gpuwork::test
