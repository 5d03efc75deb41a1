// Joins samples to work whose true rates are known.
#include <gtest/gtest.h>

#include "reports/formats/gauges.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/formats/load.hpp"
#include "reports/journal/live_warnings.hpp"
#include "reports/model/filter.hpp"
#include "reports/model/merge.hpp"
#include "reports/model/normalize.hpp"
#include "reports/present/result.hpp"
#include "reports/render/output_format.hpp"
#include "reports/summary/summary_json.hpp"
#include "tests/support/files.hpp"
#include "tests/support/made_runs.hpp"

namespace gpuwork {
namespace {

class LiveJoining : public testing::Test {
 protected:
  static constexpr Ns kMicro = 1000, kInterval = 200 * kMicro;
  /// For each nanosecond. The GPU's memory moves 4,000 bytes in one.
  using Rates = live::ByCounter<double>;
  static constexpr Rates kAdd{2000, 1000, 1}, kProduct{300, 100, 1, 0.9}, kUpload{0, 50, 0, 0, 50};

  /// Returns its end.
  Ns place(const Work& work, const Rates& rates, Ns start, Ns duration) {
    test::add_launched(run, work, start - 10, start, duration);
    if (work.kind == WorkKind::copy) run.timeline.operations.bytes.back() = 50 * duration;
    truth.push_back({{start, start + duration}, rates});
    return start + duration;
  }

  /// Steps of a product and an add, and then 101 us of idle time.
  void place_steps(Ns product_ns, Ns add_ns, int count = 200) {
    for (Ns time = 1000 * kMicro; count-- > 0;) {
      test::add_named_range(run, "step", time - 20, time + product_ns + add_ns);
      time =
          place({.name = "add"}, kAdd, place({.name = "product"}, kProduct, time, product_ns), add_ns) + 101 * kMicro;
    }
  }

  void take_samples(const std::function<bool(LiveSamples::Row&)>& keep = {}) {
    Ns end = 0;
    for (const auto& [time, rates] : truth) end = std::max(end, time.end);
    for (Ns start = 0; start < end; start += kInterval) {
      LiveSamples::Row row{start, kInterval, 0};
      for (const live::Counter counter : live::kCounters) {
        double amount = 0;
        for (const auto& [time, rates] : truth) {
          const Ns shared = common_part(time, {start, start + kInterval}).length();
          amount += rates[counter] * static_cast<double>(std::max<Ns>(shared, 0));
        }
        row.values[counter] = live::value_of(counter, amount, kInterval);
      }
      if (!keep || keep(row)) run.timeline.live_samples.add(row);
    }
    normalize(run.timeline);
  }

  std::optional<LiveUse> use_of(std::string_view name) {
    const std::vector<KernelSummary> kernels = summarize(run).kernels;
    return std::ranges::find(kernels, name, &KernelSummary::name)->live;
  }
  std::string shown() { return render(result_of(run, summarize(run)), "text", {.width = 200}); }

  gpuwork::Run run = test::blank_recording();
  std::vector<std::pair<Interval, Rates>> truth;
};

TEST_F(LiveJoining, IdleTimeTakesNothingFromAKernel) {
  for (Ns i = 1; i <= 20; ++i) place({.name = "add"}, kAdd, i * 1037 * kMicro, 260 * kMicro);
  take_samples();
  const LiveUse use = use_of("add").value();
  EXPECT_NEAR(use.dram_read_bytes.value(), 520e6, 1);
  EXPECT_NEAR(use.memory_share.value(), 0.75, 1e-6);
  EXPECT_FALSE(use.estimate);
  const Json live = summary_json(summarize(run))["kernels"][0]["live"];
  EXPECT_NEAR(live["dram_write_bytes"].get<double>(), 260e6, 1);
  EXPECT_EQ(live["tensor_active"], 0);
}

TEST_F(LiveJoining, NeighboursAreToldApartAndAStepIncludesItsIdleTime) {
  place_steps(640 * kMicro, 260 * kMicro);
  take_samples();
  const LiveUse add = use_of("add").value(), product = use_of("product").value();
  EXPECT_NEAR(add.dram_read_bytes.value(), 520e6, 1e6);
  EXPECT_LT(add.tensor_active.value(), 0.001);
  EXPECT_NEAR(product.tensor_active.value(), 0.9, 0.001);
  EXPECT_FALSE(add.estimate || product.estimate);

  const Summary summary = summarize(run);
  EXPECT_NEAR(summary.ranges.at(0).live.value().tensor_active.value(), 0.9 * 640 / 900, 0.001);
  EXPECT_NEAR(summary.explanation.steps.value().live.value().tensor_active.value(), 0.9 * 640 / 1001, 0.002);
  EXPECT_NEAR(summary.explanation.steady.value().kernels.at(0).live.value().tensor_active.value(), 0.9, 0.001);
  EXPECT_NE(shown().find("a step uses 26% of the memory's rate (1,035 GB/s) and 58% of the tensor pipes"),
            std::string::npos)
      << shown();
}

TEST_F(LiveJoining, AShortKernelIsAnEstimateButItsStepIsNot) {
  place_steps(640 * kMicro, 20 * kMicro);
  take_samples();
  EXPECT_TRUE(use_of("add")->estimate);
  EXPECT_NEAR(use_of("add")->dram_read_bytes.value(), 40e6, 4e6);
  EXPECT_FALSE(use_of("product")->estimate);
  EXPECT_FALSE(summarize(run).explanation.steps->live->estimate);
}

TEST_F(LiveJoining, KernelsThatAlwaysRunTogetherAreEstimates) {
  place({.name = "add"}, kAdd, kMicro, 5000 * kMicro);
  place({.name = "product"}, kProduct, kMicro, 5000 * kMicro);
  take_samples();
  EXPECT_TRUE(use_of("add")->estimate && use_of("product")->estimate);
  EXPECT_FALSE(summarize(run).live->estimate);
  EXPECT_NEAR(summarize(run).live->memory_share.value(), 0.85, 1e-6);
  filter_run(run, {.kernels = {"add"}});
  EXPECT_TRUE(use_of("add")->estimate);
}

TEST_F(LiveJoining, ACopyBesideAKernelGetsOnlyItsOwnBytes) {
  place({.name = "add"}, kAdd, kMicro, 1000 * kMicro);
  place(copy_work(CopyKind::HtoD, MemoryKind::pinned, MemoryKind::device), kUpload, kMicro, 1000 * kMicro);
  take_samples();
  EXPECT_NEAR(use_of("add")->dram_write_bytes.value(), 1e9, 1);
  EXPECT_NEAR(use_of("add")->pcie_in_bytes.value(), 0, 1);
  EXPECT_FALSE(use_of("add")->estimate);
  EXPECT_NEAR(summarize(run).live->pcie_in_bytes.value(), 50e6, 1);
}

TEST_F(LiveJoining, AFilterGivesTheKeptWorkNothingOfTheRest) {
  place_steps(640 * kMicro, 120 * kMicro);
  take_samples();
  const LiveUse before = use_of("add").value();
  filter_run(run, {.kernels = {"add"}});
  const LiveUse after = use_of("add").value();
  EXPECT_NEAR(*after.dram_read_bytes / *before.dram_read_bytes, 1, 1e-6);
  EXPECT_NEAR(*after.tensor_active, *before.tensor_active, 1e-5);
}

TEST_F(LiveJoining, MissingSamplesAndCountersAreNeverZero) {
  for (Ns i = 0; i < 100; ++i) place({.name = "add"}, kAdd, kMicro + i * 260 * kMicro, 260 * kMicro);
  place({.name = "late"}, kAdd, 30'000 * kMicro, 260 * kMicro);
  take_samples([](LiveSamples::Row& row) {
    row.values[live::tensor_active] = kNone;
    return row.start_ns < 13'000 * kMicro;
  });
  const LiveUse use = use_of("add").value();
  EXPECT_NEAR(use.dram_read_bytes.value(), 520e6, 1);
  EXPECT_NEAR(use.sampled_share, 0.5, 0.01);
  EXPECT_TRUE(use.estimate);
  EXPECT_FALSE(use.tensor_active);
  EXPECT_FALSE(use_of("late"));
  EXPECT_NE(shown().find("cover 50% of the work's time"), std::string::npos) << shown();
}

TEST_F(LiveJoining, SamplesOfAnIdleGpuAreNotThoseOfAKernel) {
  place({.name = "add"}, {}, kInterval, 10 * kInterval);
  take_samples();
  EXPECT_FALSE(use_of("add"));
  EXPECT_NE(shown().find("do not fit the timeline"), std::string::npos) << shown();
}

TEST_F(LiveJoining, OtherProcessesGiveAWarningAndNoImpossibleShare) {
  place({.name = "add"}, kAdd, kMicro, 5 * kMicro);
  place({.name = "add"}, kAdd, 3001 * kMicro, 5 * kMicro);
  truth.push_back({{0, 3100 * kMicro}, kProduct});
  take_samples();
  EXPECT_FALSE(use_of("add")->tensor_active);
  EXPECT_FALSE(use_of("add")->memory_share);
  EXPECT_EQ(journal::live_warnings(run).size(), 1);
}

TEST_F(LiveJoining, AHeldClockIsNamedUnlessSomethingElseExplainsIt) {
  constexpr Ns kReadingNs = 100'000 * kMicro;
  place({.name = "add"}, kAdd, kMicro, 6 * kReadingNs);
  take_samples();
  run.devices[0].attributes[attribute::kSmClockKhz] = 1'980'000;
  const auto warns = [&](std::int32_t before, std::int32_t during, std::int64_t reasons) {
    run.timeline.telemetry = {};
    for (Ns i = 0; i < 6; ++i) {
      run.timeline.telemetry.add({i * kReadingNs, 0, i == 0 ? before : during, 0, 0, 0, reasons});
    }
    return !journal::live_warnings(run).empty();
  };
  EXPECT_TRUE(warns(345, 1590, 0));
  EXPECT_TRUE(warns(1980, 1590, 0x2));
  EXPECT_FALSE(warns(345, 1980, 0));
  EXPECT_FALSE(warns(345, 1590, 0x4));
  EXPECT_FALSE(warns(1590, 1590, 0x2));
}

TEST_F(LiveJoining, MergedRunsKeepTheirMeansAndASampleCountsOnce) {
  place_steps(640 * kMicro, 260 * kMicro, 30);
  take_samples();
  const double once = use_of("add")->dram_read_bytes.value();
  run = merge_runs({run, run});
  EXPECT_NEAR(use_of("add")->dram_read_bytes.value() / once, 1, 1e-6);
  take_samples();  // As from a second rank on the same GPU.
  EXPECT_NEAR(use_of("add")->dram_read_bytes.value() / once, 1, 1e-6);
}

TEST_F(LiveJoining, LanesHoldEachChangeAndEndAtZero) {
  place({.name = "add"}, kAdd, kInterval, 3 * kInterval);
  take_samples();
  const std::vector<Gauge> gauges = state_gauges(run);
  ASSERT_EQ(gauges.size(), live::kCounters.size());
  EXPECT_EQ(gauges[0].time_ns, (std::vector<Ns>{0, kInterval, 4 * kInterval}));
  EXPECT_EQ(gauges[0].value, (std::vector<std::int64_t>{0, 2000, 0}));
  EXPECT_EQ(gauges[2].value, (std::vector<std::int64_t>{0, 100, 0}));
}

// A recording from an H200, with the samples that a separate program took beside it at 200 us. Each of its kernels
// reads an array of 256 MiB, and most write one.
TEST(RealLiveSamples, GiveEachKernelTheSizeOfItsArrays) {
  constexpr double kArrayBytes = 256 << 20;
  const gpuwork::Run run = load_run(test::source_file("tests/data/h200_live.json.gz"));
  EXPECT_EQ(journal::live_warnings(run), std::vector<std::string>{});
  const Summary summary = summarize(run);
  ASSERT_EQ(summary.kernels.size(), 10);
  for (const KernelSummary& kernel : summary.kernels) {
    const LiveUse& use = kernel.live.value();
    EXPECT_FALSE(use.estimate) << kernel.name;
    EXPECT_NEAR(use.dram_read_bytes.value() / kArrayBytes, 1, 0.01) << kernel.name;
    if (kernel.name.starts_with("void one_atomic") || kernel.name.starts_with("void local_array<false>")) continue;
    EXPECT_NEAR(use.dram_write_bytes.value() / kArrayBytes, 1, 0.01) << kernel.name;
  }
}

}  // namespace
}  // namespace gpuwork
