// Which unit a kernel is held against, on built counters and on real reports that have only the older ones.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "reports/formats/json/run_json.hpp"
#include "reports/formats/load.hpp"
#include "reports/model/counter_names.hpp"
#include "reports/present/result.hpp"
#include "reports/qualify/hardware_comparison.hpp"
#include "reports/render/output_format.hpp"
#include "reports/summary/summary.hpp"
#include "tests/reports/qualify/built_runs.hpp"
#include "tests/support/files.hpp"

namespace gpuwork::test {
namespace {

using Counts = std::map<std::string, double>;
using Rows = std::vector<KernelRoofline>;

Rows rows_of(const Run& run) { return summarize(run).qualification.roofline.kernels; }

/// Of a kernel of 1 ms, with 0 for every default counter that is not given.
Counts all_counts(Counts given) {
  given.emplace(counter::kTime, 1e6);
  for (const char* name : counter::kDefaults) given.emplace(name, 0);
  return given;
}

Run run_with(const Counts& counts, const LaunchShape& shape = launch_of(9000, 256)) {
  Run run{.source = "bench", .devices = {h100()}, .repetitions = {{}}};
  add_kernel_row(run, "row", {}, 1e6, shape);
  run.counters.push_back({"Kernel()", "row", 2, counts, shape});
  return run;
}

KernelRoofline judged(const Counts& given, const LaunchShape& shape = launch_of(9000, 256)) {
  return rows_of(run_with(all_counts(given), shape)).at(0);
}

/// A row whose one kernel is launched in each of the shapes, for 1, 2, 3 ms and so on.
Run run_of_shapes(const std::vector<LaunchShape>& shapes) {
  Run run{.source = "bench", .devices = {h100()}, .repetitions = {{}}};
  auto& work = add_kernel_row(run, "row", {}, 1e6, shapes.at(0)).repetitions[0].work;
  for (std::size_t i = 1; i < shapes.size(); ++i)
    work.push_back({{.name = "Kernel()", .shape = shapes[i]}, 1, 0, make_series({1e6 * static_cast<double>(i + 1)})});
  return run;
}

void count_shape(Run& run, const std::optional<LaunchShape>& shape, const Counts& given, std::int64_t variant = 0) {
  run.counters.push_back({"Kernel()", "row", 2, all_counts(given), shape, variant});
}

TEST(Units, TheBusiestUnitGivesTheShare) {
  using namespace counter;
  const auto expect = [](const Counts& counts, GpuUnit unit, KernelBound bound, double share) {
    const KernelRoofline kernel = judged(counts);
    EXPECT_EQ(kernel.unit, unit) << name_of(unit);
    EXPECT_EQ(kernel.bound, bound) << name_of(unit);
    EXPECT_NEAR(kernel.share_of_limit.value_or(0), share, 1e-3) << name_of(unit);
  };
  expect({{kBytesPerSecond, 0.9 * 3352e9}, {kL2Percent, 92}}, GpuUnit::memory, KernelBound::memory, 0.9);
  expect({{kBytesPerSecond, 0.65 * 3352e9}, {kL2Percent, 80}}, GpuUnit::l2, KernelBound::memory, 0.8);
  expect({{kL1Percent, 99}, {kSharedPercent, 10}, {kTensorPercent, 12}}, GpuUnit::l1, KernelBound::memory, 0.99);
  expect({{kL1Percent, 88}, {kSharedPercent, 80}, {kSmPercent, 88}}, GpuUnit::shared, KernelBound::memory, 0.88);
  expect({{kAtomicPercent, 70}, {kL2Percent, 70}}, GpuUnit::atomic, KernelBound::memory, 0.7);
  expect({{kTensorPercent, 76}, {kSmPercent, 76}, {kL1Percent, 70}}, GpuUnit::tensor, KernelBound::compute, 0.76);
  expect({{kFp64Percent, 95}, {kFp64.add, 15e9}, {kSmPercent, 95}}, GpuUnit::fp64, KernelBound::compute, 0.95);
  expect({{kFmaPercent, 90}, {kFp32.add, 30e9}, {kSmPercent, 93}}, GpuUnit::fp32, KernelBound::compute, 0.9);
  expect({{kL1Percent, 30}, {kSmPercent, 20}}, GpuUnit::l1, KernelBound::latency, 0.3);
}

TEST(Units, IntegersInTheFp32PipeGetNoUnitAndNoShare) {
  const KernelRoofline kernel =
      judged({{counter::kFmaPercent, 90}, {counter::kSmPercent, 90}, {counter::kFp32.add, 1e9}});
  EXPECT_EQ(kernel.reason, "instruction throughput");
  EXPECT_FALSE(kernel.unit || kernel.share_of_limit || kernel.share_of_theoretical);
}

TEST(Units, TensorOperationsCountOnceAndAreShown) {
  const std::string path = "sm__ops_path_tensor_src_";
  Counts counts{{counter::kTensorPercent, 80}, {counter::kFp32.add, 5e9}};
  EXPECT_FALSE(judged(counts).flops_per_second) << "a format whose operations were not counted";
  counts.insert({{path + "fp16.sum", 600e9},
                 {path + "fp16_dst_fp32.sum", 600e9},
                 {path + "bf16_dst_fp32.sum", 100e9},
                 {path + "bf16_dst_fp32_sparsity_off.sum", 100e9}});
  EXPECT_DOUBLE_EQ(judged(counts).flops_per_second.value_or(0), 705e12);
  const gpuwork::Run run = run_with(all_counts(counts));
  const std::string shown = render(result_of(run, summarize(run)));
  for (const char* text : {"GFLOP/s", "705,000", "tensor cores"})
    EXPECT_NE(shown.find(text), std::string::npos) << shown;
}

TEST(Units, OccupancyIsBlamedOnlyWhereMoreWarpsWouldHelp) {
  const LaunchShape narrow = launch_of(9000, 128, 255);
  const Counts waiting{{counter::kLatencyPercents[0], 80}, {counter::kOccupancyPercent, 12}};
  const auto with = [&](const char* name, double value) {
    Counts counts = waiting;
    counts[name] = value;
    return judged(counts, narrow).reason;
  };
  EXPECT_EQ(judged(waiting, narrow).reason, "occupancy is limited by registers");
  EXPECT_EQ(with(counter::kL1Percent, 93), "L1 throughput");
  EXPECT_EQ(with(counter::kLatencyPercents[0], 10), "no unit is busy") << "as at barriers";
  EXPECT_EQ(with(counter::kOccupancyPercent, 3), "no unit is busy") << "the room for warps is not used";
  EXPECT_EQ(judged(waiting, launch_of(200, 128, 255)).reason, "no unit is busy") << "no block waits for room";
}

TEST(Units, DeclaredOperationsHaveAUnitOnlyInTheBuiltInLimits) {
  gpuwork::Run run = limits_run();
  add_kernel_row(run, "product", {}, 1e6).flops = 58e9;
  const Rows rows = rows_of(run);
  EXPECT_EQ(rows.at(1).unit, GpuUnit::fp32);
  EXPECT_NEAR(rows[1].share_of_theoretical.value_or(0), 0.97, 0.01);
  EXPECT_DOUBLE_EQ(rows.at(2).flops_per_second.value_or(0), 58e12);
  EXPECT_FALSE(rows[2].unit || rows[2].share_of_limit);
  EXPECT_EQ(rows[2].bound, KernelBound::unknown);
}

TEST(Units, NoShareIsWithoutAUnitOrFarAboveTheLimit) {
  std::mt19937 random(1);
  const auto up_to = [&](double most) { return std::uniform_real_distribution(0.0, most)(random); };
  const auto wild = [&] { return std::pow(10, 6 + up_to(8)); };
  std::set<GpuUnit> seen;
  for (int trial = 0; trial < 2000; ++trial) {
    gpuwork::Run run = limits_run(500 + up_to(3000));
    Benchmark& row = add_kernel_row(run, trial % 7 == 0 ? "limit_fp64" : "row", {}, 1e3 + up_to(1e6));
    if (random() % 2 == 0) row.bytes = wild();
    if (random() % 2 == 0) row.flops = wild();
    Counts counts;
    for (const std::string name : counter::kDefaults) {
      if (random() % 4 != 0) counts[name] = name.find(".pct") != std::string::npos ? up_to(130) : wild();
    }
    if (trial % 3 != 0) run.counters.push_back({"Kernel()", row.name, 1, counts});
    for (const KernelRoofline& kernel : rows_of(run)) {
      ASSERT_LE(std::max(kernel.share_of_limit, kernel.share_of_theoretical).value_or(0), 1.1) << trial;
      ASSERT_TRUE(kernel.unit || (!kernel.share_of_limit && !kernel.share_of_theoretical)) << trial;
      if (kernel.unit) seen.insert(*kernel.unit);
    }
  }
  EXPECT_EQ(seen.size(), kNames<GpuUnit>.size());
}

TEST(Shapes, EachIsJudgedByItsOwnCounters) {
  const std::vector shapes{launch_of(512, 256, 200), launch_of(4096, 128, 40), launch_of(4096, 128, 72)};
  gpuwork::Run run = run_of_shapes(shapes);
  count_shape(run, shapes[2], {{counter::kL1Percent, 93}});
  count_shape(run, shapes[0], {{counter::kTensorPercent, 76}});
  count_shape(run, launch_of(64, 128), {{counter::kL2Percent, 99}});
  const Rows rows = rows_of(run);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0].unit, GpuUnit::tensor);
  EXPECT_TRUE(rows[1].counters.empty());
  EXPECT_EQ(rows[2].unit, GpuUnit::l1);
  EXPECT_EQ(rows[2].time_ns, 3e6);
  EXPECT_EQ(decode_document(encode_document(run)).counters, run.counters);
}

TEST(Shapes, OneResourceMayDifferFromTheTracesUnlessThatLeavesADoubt) {
  gpuwork::Run run = run_of_shapes({launch_of(512, 256, 16)});
  count_shape(run, launch_of(512, 256, 10), {});
  EXPECT_EQ(rows_of(run).at(0).counted_launches, 2);
  count_shape(run, launch_of(512, 256, 12), {});
  EXPECT_EQ(rows_of(run).at(0).counted_launches, 0);
  run = run_of_shapes({launch_of(512, 256, 16), launch_of(512, 256, 32)});
  count_shape(run, launch_of(512, 256, 10), {});
  for (const KernelRoofline& row : rows_of(run)) EXPECT_EQ(row.counted_launches, 0);
}

TEST(Shapes, DifferentCodeInOneShapeHasItsCountedTime) {
  const LaunchShape shape = launch_of(512, 256);
  gpuwork::Run run = run_of_shapes({shape});
  count_shape(run, shape, {{counter::kTime, 4e5}, {counter::kL1Percent, 90}});
  count_shape(run, shape, {{counter::kTime, 6e5}, {counter::kL2Percent, 90}}, 1);
  const Rows rows = rows_of(run);
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(std::pair(rows[0].time_ns, rows[0].unit), std::pair(4e5, std::optional(GpuUnit::l1)));
  EXPECT_EQ(std::pair(rows[1].time_ns, rows[1].unit), std::pair(6e5, std::optional(GpuUnit::l2)));
}

TEST(Shapes, AComparisonPairsTheCountersOfEqualShapes) {
  const std::vector shapes{launch_of(512, 256), launch_of(4096, 128)};
  gpuwork::Run base = run_of_shapes(shapes);
  gpuwork::Run changed = base;
  count_shape(base, shapes[0], {{counter::kL1Percent, 10}});
  count_shape(base, shapes[1], {{counter::kL1Percent, 90}});
  count_shape(changed, launch_of(4096, 128, 64), {{counter::kL1Percent, 50}});
  count_shape(changed, shapes[0], {{counter::kL1Percent, 10}});
  const std::vector<CounterChange> changes = compare_hardware(base, changed).counter_changes;
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].base, 90);
  EXPECT_EQ(changes[0].shape, launch_of(4096, 128, 64));
}

class OlderReports : public testing::Test {
 protected:
  void SetUp() override {
    if (!shared_file("faults/recorded/cpp.json.gz")) GTEST_SKIP() << "no GPUWORK_SHARED";
  }

  static gpuwork::Run load(const std::string& name) {
    return load_run(shared_file("faults/recorded/" + name + ".json.gz").value_or(""));
  }

  static Rows named(const gpuwork::Run& run, std::string_view part) {
    Rows rows = rows_of(run);
    std::erase_if(rows, [&](const KernelRoofline& row) { return row.kernel.find(part) == std::string::npos; });
    return rows;
  }
};

TEST_F(OlderReports, TensorProductsAreNotHeldAgainstFp32) {
  for (const char* report : {"cpp", "cpp_cnt"}) {
    const gpuwork::Run run = load(report);
    const KernelRoofline naive = named(run, "wmma_gemm").at(0);
    const KernelRoofline library = named(run, "nvjet").at(0);
    EXPECT_FALSE(naive.unit || naive.share_of_limit || library.unit || library.share_of_limit) << report;
    EXPECT_NEAR(library.flops_per_second.value_or(0) / naive.flops_per_second.value_or(1), 15, 0.5) << report;
  }
}

TEST_F(OlderReports, SayNothingOfUnitsThatWereNotCounted) {
  for (const char* report : {"cpp", "cpp_cnt", "tri_cnt"}) {
    const gpuwork::Run run = load(report);
    const std::string shown = render(result_of(run, summarize(run)));
    for (const char* claim : {"no unit is busy", "occupancy is limited", "FP32 rate"})
      EXPECT_EQ(shown.find(claim), std::string::npos) << shown;
    for (const KernelRoofline& row : rows_of(run)) EXPECT_NE(row.bound, KernelBound::latency) << row.kernel;
  }
  EXPECT_EQ(named(load("cpp_cnt"), "transpose_tiled<0>").at(0).reason, "not every unit was counted");
  EXPECT_FALSE(named(load("tri_cnt"), "cudnn").at(0).flops_per_second);
}

TEST_F(OlderReports, TwoConfigsOfATritonKernelAreApartAndNeitherGetsTheCounters) {
  const gpuwork::Run run = load("tri_cnt");
  const Rows configs = named(run, "matmul_kernel");
  ASSERT_EQ(configs.size(), 2);
  EXPECT_NEAR(configs[0].time_ns, 630e3, 2e3);
  EXPECT_NEAR(configs[1].time_ns, 202e3, 2e3);
  EXPECT_TRUE(configs[0].counters.empty() && configs[1].counters.empty());
  EXPECT_EQ(std::ranges::count(summarize(run).kernels, "matmul_kernel", &KernelSummary::name), 1);
}

TEST_F(OlderReports, CountersThatIgnoredTheWindowsAreNotUsed) {
  gpuwork::Run run = load("tri_cnt");
  EXPECT_EQ(named(run, "nvjet").at(0).counted_launches, 2);
  run.settings["range"] = "step";
  EXPECT_EQ(named(run, "nvjet").at(0).counted_launches, 0);
}

}  // namespace
}  // namespace gpuwork::test
