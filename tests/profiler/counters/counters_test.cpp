#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "profiler/counters/metric_set.hpp"
#include "profiler/counters/selection.hpp"
#include "reports/model/counter_names.hpp"
#include "tests/profiler/real_cupti.hpp"

namespace gpuwork::counters {
namespace {

// CUPTI's host functions need no GPU, so these are the real library's answers.
TEST(MetricSet, HopperHasEveryDefaultAndAMisspeltNameCostsOnlyItself) {
  if (!test::real_cupti_is_usable()) GTEST_SKIP() << test::kCuptiNeedsADriver;
  const Cupti cupti = capture::load_cupti();
  std::vector<std::string> wanted(counter::kDefaults.begin(), counter::kDefaults.end());
  wanted.insert(wanted.end(), {"dram__bytes", "sm__cycles_active.avg"});
  const MetricSet metrics(cupti, {"GH100"}, wanted);
  EXPECT_EQ(metrics.unknown(), std::vector<std::string>{"dram__bytes"});
  EXPECT_EQ(metrics.names().size(), counter::kDefaults.size() + 1);
  EXPECT_EQ(MetricSet(cupti, {"GH100"}, {counter::kMemory.begin(), counter::kMemory.end()}).passes(), 1);
}

TEST(MetricSet, EveryChipHasTheDefaultsButIntegratedOnesLackThoseOfMemory) {
  if (!test::real_cupti_is_usable()) GTEST_SKIP() << test::kCuptiNeedsADriver;
  const Cupti cupti = capture::load_cupti();
  const auto listed = GPUWORK_PROFILE(cupti, cuptiProfilerHostGetSupportedChips,
                                      CUpti_Profiler_Host_GetSupportedChips_Params, .pPriv = nullptr);
  const std::vector<std::string> of_memory(counter::kMemory.begin(), counter::kMemory.end());
  std::set<std::string> checked, tensor_metrics;
  for (const std::string name : std::span(listed.ppChipNames, listed.numChips)) {
    if (name.starts_with("GV")) continue;  // Volta is older than the oldest GPU that gpuwork supports.
    if (CUPTI_API_VERSION < 130000 && name == "GB20B") continue;  // CUPTI 12.9 lacks more of its metrics.
    SCOPED_TRACE(name);
    const bool integrated = std::isdigit(name.back()) == 0;  // Such as GB20B, the GPU of GB10.
    const std::vector<std::string> defaults = default_metrics(cupti, {name});
    const MetricSet all(cupti, {name}, defaults);
    EXPECT_TRUE(std::ranges::is_permutation(all.unknown(), integrated ? of_memory : std::vector<std::string>{}))
        << testing::PrintToString(all.unknown());
    EXPECT_GE(all.passes(), 1);
    EXPECT_EQ(one_pass_memory_metrics(cupti, {name}).passes(), integrated ? 0 : 1);
    EXPECT_EQ(std::ranges::count(defaults, counter::kFp32Pairs.fused), name.starts_with("GB1") && !integrated ? 1 : 0);
    const auto is_taken = [&](const char* metric) { return std::ranges::count(defaults, metric) > 0; };
    EXPECT_EQ(counter::tensor_operations(is_taken).empty(), name.starts_with("TU11"));  // These have no tensor cores.
    for (const char* metric : counter::tensor_operations(is_taken)) tensor_metrics.insert(metric);
    checked.insert(name);
  }
  for (const char* name : {"TU102", "GA10B", "GH100", "GB100", "GB202"}) EXPECT_TRUE(checked.contains(name)) << name;
  if (CUPTI_API_VERSION / 100 == 1300) {
    EXPECT_EQ(tensor_metrics.size(), counter::tensor::kOperations.size()) << "a name that no chip has";
  }
}

TEST(ParameterBlocks, HaveTheSizesOfTheOldestSupportedHeaders) {
  const auto expect = [](const char* name, std::size_t pinned, std::size_t in_header) {
    EXPECT_TRUE(pinned == in_header || (CUPTI_API_VERSION >= 130100 && pinned < in_header)) << name;
  };
  // NOLINTBEGIN(bugprone-sizeof-expression): in CUPTI's macros.
#define GPUWORK_EXPECT_SIZE(Params, last) expect(#Params, PinnedSize<Params>::kBytes, Params##_STRUCT_SIZE);
  GPUWORK_PARAMETER_BLOCKS(GPUWORK_EXPECT_SIZE)
#undef GPUWORK_EXPECT_SIZE
  // NOLINTEND(bugprone-sizeof-expression)
}

TEST(MetricSet, AFailureNamesTheCallAndTheCode) {
  if (!test::real_cupti_is_usable()) GTEST_SKIP() << test::kCuptiNeedsADriver;
  const Cupti cupti = capture::load_cupti();
  try {
    const MetricSet metrics(cupti, {"GZ999"}, {counter::kTime});
    FAIL();
  } catch (const CuptiError& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("cuptiProfilerHostInitialize failed with CUPTI_ERROR_"))
        << error.what();
  }
}

TEST(Selection, TakesTheFirstLaunchesOfEachMatchingKernel) {
  Selection selection({.kernels = "^(add|nccl)", .launches = 2});
  EXPECT_EQ(selection.admit({"_Z3addPi"}), (SelectedLaunch{.kernel = "add(int*)"}));
  EXPECT_EQ(selection.admit({"_Z3addPi"}), (SelectedLaunch{.kernel = "add(int*)", .cold = true}));
  EXPECT_FALSE(selection.admit({"_Z3addPi"}));
  EXPECT_TRUE(selection.admit({"add_by_triton"}));
  EXPECT_FALSE(selection.admit({"_Z3subPi"}));
  EXPECT_FALSE(selection.admit({"ncclDevKernel_AllReduce"}));
  EXPECT_FALSE(selection.admit({nullptr}));
}

TEST(Selection, FunctionsOfOneNameAndShapeAreVariantsButTheirHandlesInAnotherContextAreNot) {
  std::array<char, 4> handles{};
  Selection selection({.launches = 2});
  const auto admit = [&](int context, int function) {
    return selection.admit({"k", reinterpret_cast<CUcontext>(&handles.at(context)),
                            reinterpret_cast<CUfunction>(&handles.at(function)), LaunchShape{}},
                           [](const Launch& launch) { return launch.shape; });
  };
  EXPECT_EQ(admit(0, 1), (SelectedLaunch{.kernel = "k", .shape = LaunchShape{}}));
  EXPECT_EQ(admit(0, 2), (SelectedLaunch{.kernel = "k", .shape = LaunchShape{}, .variant = 1}));
  EXPECT_EQ(admit(1, 3), (SelectedLaunch{.kernel = "k", .cold = true, .shape = LaunchShape{}}));
  EXPECT_FALSE(admit(0, 1));
}

TEST(Launch, AnExtendedOneHasItsShapeAndClusterInItsConfiguration) {
  CUlaunchAttribute cluster{.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  cluster.value.clusterDim = {2, 1, 1};
  const CUlaunchConfig config{4, 5, 6, 32, 2, 1, 1024, nullptr, &cluster, 1};
  const cuLaunchKernelEx_params arguments{.config = &config};
  EXPECT_EQ(launch_in(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz, {.functionParams = &arguments}).shape,
            (LaunchShape{.grid = {4, 5, 6}, .block = {32, 2, 1}, .shared_bytes = 1024, .cluster = {{2, 1, 1}}}));
}

TEST(Selection, InABenchmarkProgramOnlyNamedRowsAreCounted) {
  Selection selection({.launches = 1, .in_rows = true});
  EXPECT_FALSE(selection.admit({"k"}));
  for (const char* row : {"first", "second"}) {
    selection.enter_row(row);
    EXPECT_EQ(selection.admit({"k"}), (SelectedLaunch{row, "k"}));
    selection.enter_row(std::nullopt);
    selection.enter_row(row);
    EXPECT_FALSE(selection.admit({"k"}));
  }
  selection.enter_row(std::nullopt);
  EXPECT_FALSE(selection.admit({"k"}));
}

TEST(CounterSettings, KeepAnyText) {
  const journal::CounterSettings settings{"/a \"b\"", "x\\.y|\n", 7, true, {"m.sum", "n.avg"}};
  EXPECT_EQ(journal::decode_counter_settings(journal::encode_counter_settings(settings)), settings);
}

}  // namespace
}  // namespace gpuwork::counters
