// Causes and source lines. The units' loads and the samples are an H200's; only `aos` has real instruction counts.
#include "reports/qualify/causes.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/formats/json/json.hpp"
#include "reports/formats/load.hpp"
#include "reports/model/counter_names.hpp"
#include "reports/model/filter.hpp"
#include "reports/model/table.hpp"
#include "reports/render/output_format.hpp"
#include "reports/summary/summary_json.hpp"
#include "tests/support/files.hpp"
#include "tests/support/made_runs.hpp"

namespace gpuwork::test {
namespace {

namespace count = instruction_count;
using WarpCounts = decltype(Instruction::values);
using Found = std::vector<std::pair<std::string_view, std::int64_t>>;

/// Of each kernel in that recording.
constexpr std::int64_t kLaunchedWarps = (1 << 24) / 32;

Run sampled_run() { return load_run(source_file("tests/data/h200_source.json.gz")); }

/// A recorded kernel's counters with built instructions, whose counts are per warp of the launch.
class BuiltKernel {
 public:
  explicit BuiltKernel(std::string_view name) {
    for (const KernelCounters& each : sampled_run().counters) {
      if (each.kernel.starts_with(name)) counted = each;
    }
    counted.code = {CodeProfile{}};
  }

  BuiltKernel& at(std::int64_t line, WarpCounts counts) {
    counts.try_emplace(count::kWarps, 1);
    counts.try_emplace(count::kThreads, 32 * counts[count::kWarps]);
    for (auto& [name, value] : counts) value *= kLaunchedWarps;
    CodeProfile& code = counted.code[0];
    const Index place = Interner(code.places)(std::vector{Frame{"/src/k.cu", line}});
    code.instructions.push_back({16 * std::ssize(code.instructions), line > 0 ? place : kNone, counts});
    return *this;
  }

  [[nodiscard]] std::vector<KernelCause> causes() const { return find_causes(counted, {}); }
  [[nodiscard]] Found found() const {
    return transformed(
        causes(), [](const KernelCause& each) { return std::pair(name_of(each.cause), each.where.line.value_or(0)); });
  }

  KernelCounters counted;
};

TEST(Causes, AStridedReadIsNamedAtTheLineThatReadsAndNotAtTheOneThatWaits) {
  const auto run = sampled_run();
  const Summary summary = summarize(run);
  const Json json = summary_json(summary);
  const auto is_aos = [](const Json& row) { return row["kernel"].get<std::string>().starts_with("aos"); };
  const Json causes = std::ranges::find_if(json["qualification"]["roofline"], is_aos)->at("causes");
  ASSERT_EQ(causes.size(), 1);
  EXPECT_EQ(causes[0]["cause"], "uncoalesced");
  EXPECT_EQ(causes[0]["file"], "more.cu");
  EXPECT_EQ(causes[0]["line"], 6);
  EXPECT_EQ(causes[0]["evidence"], "a warp's access touches 32 sectors of 32 bytes where 4 would do");
  EXPECT_NEAR(causes[0]["most_gain"].get<double>(), 0.8, 0.02);
  EXPECT_EQ(std::ranges::find_if(json["source_lines"], is_aos)->at("line"), 8);

  const std::string text = render(result_of(run, summary), "text", {.width = 200});
  EXPECT_THAT(text, testing::HasSubstr("aos: uncoalesced access at more.cu:6."));
  EXPECT_THAT(text, testing::HasSubstr("more.cu:32"));
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("more.cu:8 ")));
}

TEST(Causes, TheOpeningNamesACauseThatMattersToTheRun) {
  auto run = sampled_run();
  const auto shown = [&] {
    const Summary summary = summarize(run);
    return render(result_of(run, summary), "text", {.width = 200});
  };
  EXPECT_THAT(shown(), testing::HasSubstr("None of the changes"));
  filter_run(run, {.kernels = {"aos"}});
  EXPECT_THAT(shown(), testing::HasSubstr("Best change in a kernel: mend the uncoalesced access at more.cu:6"));
  EXPECT_THAT(shown(), testing::Not(testing::HasSubstr("None of the changes")));
}

TEST(Causes, TheOpeningDoesNotRuleOutChangesWhenItCannotExplainTheTime) {
  gpuwork::Run run = blank_recording();
  for (Ns i = 0; i < 20; ++i) add_launched(run, {.name = "add"}, i * 1'000'000, i * 1'000'000, 10'000);
  std::ranges::fill(run.timeline.operations.call, kNone);
  run.timeline.calls = {};
  const std::string shown = render(result_of(run, summarize(run)), "text", {.width = 200});
  EXPECT_THAT(shown, testing::HasSubstr("something that the trace does not show"));
  EXPECT_THAT(shown, testing::Not(testing::HasSubstr("None of the changes")));
}

TEST(Causes, ExtraSectorsThatTheCacheAbsorbsAreNone) {
  // Its memory is at 71%, for no more bytes than these accesses need.
  EXPECT_EQ(BuiltKernel("scatter").at(3, {{count::kSectors, 32}, {count::kIdealSectors, 12}}).found(), Found{});
}

TEST(Causes, BankConflictsCountOnlyWhereSharedMemoryIsBusy) {
  const WarpCounts conflicted{{count::kWarps, 32}, {count::kWavefronts, 32 * 32}, {count::kIdealWavefronts, 32}};
  BuiltKernel busy("shist");
  busy.at(4, {{count::kWavefronts, 4}, {count::kIdealWavefronts, 4}}).at(7, conflicted);
  EXPECT_EQ(busy.found(), (Found{{"bank_conflict", 7}}));
  EXPECT_EQ(busy.causes()[0].evidence, "a warp's access takes 32 passes where 1 would do");
  EXPECT_EQ(BuiltKernel("daxpy").at(7, conflicted).found(), Found{});
}

TEST(Causes, AtomicsAreContendedWhereOneSliceIsBusierThanTheOthers) {
  const WarpCounts atomic{{count::kGlobalAtomics, 1}, {count::kSectors, 4}, {count::kIdealSectors, 4}};
  EXPECT_EQ(BuiltKernel("hist").at(2, {}).at(5, atomic).found(), (Found{{"atomic_contention", 5}}));
  EXPECT_EQ(BuiltKernel("scatter").at(5, atomic).found(), Found{});
}

TEST(Causes, AnAtomicThatRetriesIsContendedAndNoDivergentBranch) {
  const WarpCounts loop{{count::kWarps, 16}, {count::kThreads, 16 * 17}};
  const auto in_loop = [&](WarpCounts more) {
    more.insert(loop.begin(), loop.end());
    return more;
  };
  BuiltKernel kernel("shist");
  kernel.counted.values[counter::kIssuePercent] = 90;
  kernel.at(9, in_loop({{count::kWavefronts, 16}, {count::kIdealWavefronts, 16}}))
      .at(9, in_loop({{count::kSharedAtomics, 16}, {count::kWavefronts, 16}, {count::kIdealWavefronts, 16}}))
      .at(9, loop)
      .at(9, in_loop({{count::kDivergentBranches, 15}}));
  EXPECT_EQ(kernel.found(), (Found{{"atomic_contention", 9}}));
  EXPECT_EQ(kernel.causes()[0].evidence, "in shared memory a warp's access takes 32 passes where 2 would do");
}

TEST(Causes, Fp64IsAnAccidentOnlyOnALineThatConverts) {
  const WarpCounts products{{count::kWarps, 200}, {count::kFp64, 200}}, conversion{{count::kFp64Conversions, 1}};
  EXPECT_EQ(BuiltKernel("daxpy").at(3, products).found(), Found{});
  EXPECT_EQ(BuiltKernel("daxpy").at(2, conversion).at(3, products).found(), Found{});
  EXPECT_EQ(BuiltKernel("callee").at(3, conversion).at(3, products).found(), (Found{{"fp64", 3}}));
}

TEST(Causes, LocalMemoryIsNamedAtEachLineWithAFifthOfIt) {
  BuiltKernel kernel("spill");
  kernel.at(1, {{count::kSectors, 192}, {count::kIdealSectors, 192}})
      .at(2, {{count::kLocalSectors, 1000}})
      .at(3, {{count::kLocalSectors, 2600}})
      .at(4, {{count::kLocalSectors, 200}});
  EXPECT_EQ(kernel.found(), (Found{{"local_memory", 3}, {"local_memory", 2}}));
}

TEST(Causes, IdleThreadsBelongToTheBranchThatSplitTheWarp) {
  const WarpCounts arms{{count::kWarps, 800}, {count::kThreads, 800 * 8}};
  BuiltKernel kernel("diverge");
  kernel.at(1, {}).at(2, {{count::kDivergentBranches, 1}}).at(3, arms);
  EXPECT_EQ(kernel.found(), (Found{{"divergence", 2}}));
  EXPECT_NEAR(kernel.causes()[0].most_gain, 0.75, 0.01);
  // Blocks of 8 threads split nothing.
  EXPECT_EQ(BuiltKernel("diverge").at(3, arms).found(), Found{});
}

TEST(Causes, WithoutLinesOneInstructionStandsForItsLoop) {
  BuiltKernel kernel("shist");
  for (int i = 0; i < 32; ++i) kernel.at(0, {{count::kWavefronts, 32}, {count::kIdealWavefronts, 1}});
  ASSERT_EQ(kernel.causes().size(), 1);
  EXPECT_EQ(kernel.causes()[0].where, SourcePlace{.offset = 0});
}

TEST(CountedWork, AnFp64KernelKeepsItsRateThoughTheTensorPipeIsNotQuiteIdle) {
  auto run = sampled_run();
  filter_run(run, {.kernels = {"daxpy"}});
  const KernelRoofline kernel = summarize(run).qualification.roofline.kernels.at(0);
  EXPECT_GT(kernel.counters.at(counter::kTensorPercent), 0);
  EXPECT_NEAR(kernel.flops_per_second.value_or(0), 2 * 200 * 32 * kLaunchedWarps / 216e-6, 0.4e12);
}

TEST(SourceLines, AKernelsSamplesAgreeWithItsTracedTime) {
  const Summary summary = summarize(sampled_run());
  constexpr double kSamplesPerNs = 132 * 1.98 / (1 << 14);
  for (const KernelSummary& kernel : summary.kernels) {
    double samples = 0, share = 0;
    for (const SourceLine& line : summary.source_lines) {
      samples += line.kernel == kernel.name ? static_cast<double>(line.samples) : 0;
      share += line.kernel == kernel.name ? line.share : 0;
    }
    // The hardware gives fewer while a kernel fills or leaves the GPU, or issues in every cycle.
    const double of_most = samples / kSamplesPerNs / static_cast<double>(kernel.total_ns);
    EXPECT_LE(of_most, 1) << kernel.name;
    EXPECT_GE(of_most, kernel.total_ns > 30'000'000 ? 0.99 : 0.5) << kernel.name;
    EXPECT_NEAR(share, 1, 1e-9);
  }
}

TEST(SourceLines, FollowFiltersAndTheBoundaryOfTheUsersCode) {
  auto run = sampled_run();
  filter_run(run, {.kernels = {"shist"}});
  EXPECT_EQ(run.counters.size(), 1);
  EXPECT_EQ(run.sampled_code.size(), 1);
  EXPECT_EQ(find_source_lines(run, {}).size(), 3);
  EXPECT_EQ(find_source_lines(run, {})[0].where, (SourcePlace{"more.cu", 21}));
  EXPECT_TRUE(find_source_lines(run, {.own = {"atomic_functions"}})[0].where.file.ends_with("atomic_functions.hpp"));
}

}  // namespace
}  // namespace gpuwork::test
