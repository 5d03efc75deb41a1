#include <gtest/gtest.h>

#include "profiler/live/live_metrics.hpp"
#include "profiler/live/sample_merger.hpp"
#include "tests/profiler/real_cupti.hpp"

namespace gpuwork::live {
namespace {

// CUPTI's host functions need no GPU, so these are the real library's answers.
TEST(LiveMetrics, EveryChipCountsWhatItHasInOnePass) {
  if (!test::real_cupti_is_usable()) GTEST_SKIP() << test::kCuptiNeedsADriver;
  const capture::Cupti cupti = capture::load_cupti();
  const auto listed = GPUWORK_PROFILE(cupti, cuptiProfilerHostGetSupportedChips,
                                      CUpti_Profiler_Host_GetSupportedChips_Params, .pPriv = nullptr);
  for (const std::string name : std::span(listed.ppChipNames, listed.numChips)) {
    SCOPED_TRACE(name);
    const counters::Chip chip{.name = name, .profiler = CUPTI_PROFILER_TYPE_PM_SAMPLING};
    if (name.starts_with("GV")) {
      EXPECT_THROW(Metrics(cupti, chip), capture::CuptiError);
      continue;
    }
    if (CUPTI_API_VERSION < 130000 && name.starts_with("GB")) continue;  // CUPTI 12.9 lacks more of their metrics.
    const Metrics metrics(cupti, chip);
    const bool integrated = std::isdigit(name.back()) == 0;
    EXPECT_EQ(metrics.set().passes(), 1);
    EXPECT_TRUE(metrics.counts(sm_active));
    for (const Counter which : {dram_read, dram_write, pcie_in, pcie_out}) {
      EXPECT_EQ(metrics.counts(which), !integrated) << kColumns[which];
    }
    // Turing counts its tensor pipes only in a pass of their own.
    EXPECT_TRUE(metrics.counts(tensor_active) || name.starts_with("TU"));
  }
}

struct KeptSamples final : journal::Sink {
  void write(const journal::Record& record) override { rows.push_back(std::get<journal::LiveSample>(record)); }
  std::vector<journal::LiveSample> rows;
};

TEST(SampleMerger, JoinsQuietSamplesButNeverOverWorkOrAGap) {
  KeptSamples kept;
  SampleMerger merger(kept, "GPU-a");
  const Values quiet{10, 0, 0, 0, kNone, kNone}, tiny_kernel{10, 0, 1, 0, kNone, kNone};
  for (const Ns start : {1000, 2000, 3000}) merger.add({start, start + 1000}, quiet);
  merger.add({3990, 5000}, tiny_kernel);
  merger.add({5000, 6000}, tiny_kernel);
  merger.add({1000, 2000}, tiny_kernel);  // The wall clock has stepped back.
  for (const Ns start : {6000, 9000}) merger.add({start, start + 1000}, quiet);
  merger.flush();
  ASSERT_EQ(kept.rows.size(), 5);
  EXPECT_EQ(kept.rows[0].duration_ns, 3000);
  EXPECT_EQ(kept.rows[0].values, (Values{30, 0, 0, 0, kNone, kNone}));
  EXPECT_EQ(kept.rows[1].start.unix_ns, 4000);
  EXPECT_EQ(kept.rows[1].values, tiny_kernel);
}

TEST(SampleMerger, ALongRunGetsLongerRowsAndLosesNothing) {
  KeptSamples kept;
  SampleMerger merger(kept, "GPU-a", 10);
  for (Ns i = 0; i < 1000; ++i) merger.add({i * 1000, (i + 1) * 1000}, {7, 0, 1'000'000, i % 2 * 500'000, 0, 0});
  merger.flush();
  EXPECT_LT(kept.rows.size(), 70);
  std::int64_t bytes = 0;
  for (const journal::LiveSample& row : kept.rows) bytes += row.values[dram_read];
  EXPECT_EQ(bytes, 7000);
  EXPECT_EQ(kept.rows.back().values[tensor_active], 250'000);
}

}  // namespace
}  // namespace gpuwork::live
