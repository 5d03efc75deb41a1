// The causes and lines that a comparison names inside kernels.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "reports/base/lists.hpp"
#include "reports/formats/json/json.hpp"
#include "reports/model/counter_names.hpp"
#include "reports/model/normalize.hpp"
#include "reports/present/source_change_text.hpp"
#include "reports/render/output_format.hpp"
#include "tests/reports/gate/made_runs.hpp"
#include "tests/support/made_runs.hpp"

namespace gpuwork::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

struct MadeLine {
  std::int64_t line = 0, instructions = 0, us = 0;
  bool conflicts = false;
};

struct MadeKernel {
  std::vector<MadeLine> lines{{10, 4, 10}, {11, 2, 40}, {13, 7, 30}, {14, 3, 20}};
  std::string file = "/old/src/k.cu";  ///< Empty for code without lines.
  std::int64_t samples_per_us = 840, launches = 3;
  bool counted = false;

  [[nodiscard]] Ns ns() const {
    Ns sum = 0;
    for (const MadeLine& line : lines) sum += 1000 * line.us;
    return sum;
  }
};

constexpr const char* kMadeKernel = "add(int*)";

CodeProfile code_of(const MadeKernel& kernel, const auto& values_of) {
  CodeProfile code{kMadeKernel, kernel.ns()};
  for (const MadeLine& line : kernel.lines) {
    code.places.push_back({{kernel.file, line.line}});
    const Index place = kernel.file.empty() ? kNone : static_cast<Index>(code.places.size() - 1);
    for (std::int64_t i = 0; i < line.instructions; ++i)
      code.instructions.push_back({16 * std::ssize(code.instructions), place, values_of(line)});
  }
  return code;
}

void add_made_source(gpuwork::Run& run, const MadeKernel& kernel, const std::string& benchmark = "") {
  using Values = decltype(Instruction::values);
  run.sampled_code.push_back(code_of(kernel, [&](const MadeLine& line) {
    return Values{{"long_scoreboard", line.us * kernel.samples_per_us / line.instructions}};
  }));
  if (!kernel.counted) return;
  const CodeProfile counts = code_of(kernel, [](const MadeLine& line) {
    return Values{{"warps", 1}, {"wavefronts", line.conflicts ? 32 : 1}, {"ideal_wavefronts", 1}};
  });
  run.counters.push_back({kMadeKernel, benchmark, 1, {{counter::kSharedPercent, 95}}, {}, 0, {counts}});
}

gpuwork::Run recording_of(const MadeKernel& kernel) {
  gpuwork::Run run = blank_recording();
  for (Ns i = 0; i < kernel.launches; ++i)
    add_launched(run, kernel_work(kMadeKernel), 10 + i, 1000 + i * (kernel.ns() + 1000), kernel.ns());
  normalize(run.timeline);
  add_made_source(run, kernel);
  return run;
}

std::vector<std::string> said_of(const gpuwork::Run& base, const gpuwork::Run& changed) {
  return source_change_sentences(compare_runs(base, changed).source_changes);
}

std::vector<std::string> said_of(const MadeKernel& base, const MadeKernel& changed) {
  return said_of(recording_of(base), recording_of(changed));
}

const MadeKernel kSlowerAtLine13{{{10, 4, 10}, {11, 2, 40}, {13, 9, 230}, {14, 3, 20}}};

TEST(SourceChanges, NameTheLineThatGrewOrShrank) {
  EXPECT_THAT(said_of({}, kSlowerAtLine13),
              ElementsAre("More time in add, per launch: k.cu:13, 30.0 us -> 230 us. A line may wait because of "
                          "another's work; the cause needs its instructions counted on both sides (--counters)."));
  EXPECT_THAT(said_of(kSlowerAtLine13, {}),
              ElementsAre(StartsWith("Less time in add, per launch: k.cu:13, 230 us -> 30.0 us. ")));
}

TEST(SourceChanges, AreInEveryFormAndChangeNoVerdict) {
  gpuwork::Run base = recording_of({}), changed = recording_of(kSlowerAtLine13);
  const Comparison comparison = compare_runs(base, changed);
  const Result result = result_of(comparison, base, changed);
  for (const char* format : {"text", "markdown", "html", "junit"})
    EXPECT_THAT(render(result, format), HasSubstr("k.cu:13, 30.0 us")) << format;
  EXPECT_THAT(render(result, "text", {.depth = Depth::full}), HasSubstr("global or local memory"));
  Json json = result.json();
  const Json& line = json.at("source_changes").at(0).at("lines").at(0);
  EXPECT_EQ(line.at("base").at("file"), "/old/src/k.cu");
  EXPECT_NEAR(line.at("new").at("ns").get<double>(), 230'000, 100);

  base.sampled_code.clear();
  json["source_changes"] = Json::array();
  json["notes"].insert(json["notes"].begin(),
                       "Only one run has samples of --source, so no line of a kernel can be named.");
  const Comparison without = compare_runs(base, changed);
  EXPECT_EQ(result_of(without, base, changed).json(), json);
}

TEST(SourceChanges, FollowLinesThatMovedInAnotherCheckout) {
  const auto said = [](std::vector<MadeLine> lines, const char* file = "/new/k.cu") {
    return said_of({}, {std::move(lines), file}).at(0);
  };
  EXPECT_THAT(said({{11, 4, 10}, {12, 2, 40}, {14, 9, 230}, {15, 3, 20}}),
              HasSubstr(": k.cu:14 (was k.cu:13), 30.0 us -> 230 us. "));
  EXPECT_THAT(said({{10, 4, 10}, {15, 2, 40}, {17, 9, 230}, {25, 3, 20}}, "/new/renamed.cu"),
              HasSubstr(": renamed.cu:17 (was k.cu:13), 30.0 us -> 230 us. "));
  // A line that had no instructions now has as many as another had.
  EXPECT_THAT(said({{10, 5, 10}, {11, 3, 40}, {12, 4, 5}, {13, 9, 230}, {14, 3, 20}}),
              HasSubstr(": k.cu:13, 30.0 us -> 230 us. "));
  // Two lines have changed places.
  EXPECT_THAT(said({{10, 4, 10}, {11, 7, 130}, {13, 2, 40}, {14, 3, 20}}),
              HasSubstr(": k.cu:11 (was k.cu:13), 30.0 us -> 130 us. "));
  // The compiler has changed every line, and one has the number of instructions that another had.
  EXPECT_THAT(said({{10, 5, 10}, {11, 8, 40}, {13, 2, 230}, {14, 6, 20}}), HasSubstr(": k.cu:13, 30.0 us -> 230 us. "));
}

TEST(SourceChanges, NameALineThatWasAddedOrRemoved) {
  const MadeKernel longer{{{10, 4, 10}, {11, 5, 100}, {12, 2, 40}, {14, 7, 30}, {15, 3, 20}}};
  EXPECT_THAT(said_of({}, longer), ElementsAre(HasSubstr(": k.cu:11, none -> 100 us. ")));
  EXPECT_THAT(said_of(longer, {}), ElementsAre(HasSubstr(": k.cu:11 of the base, 100 us -> none. ")));
}

TEST(SourceChanges, DoNotNameALineThatWasEditedAndMovedForItsOldTime) {
  const MadeKernel changed{{{10, 4, 10}, {13, 7, 130}, {14, 3, 20}, {30, 5, 40}}};
  EXPECT_THAT(said_of({}, changed), ElementsAre(HasSubstr(": k.cu:13, 30.0 us -> 130 us. ")));
}

TEST(SourceChanges, NeedALaunchThatChangedAndLinesOnBothSides) {
  EXPECT_THAT(said_of({}, {{{10, 4, 10}, {11, 2, 10}, {13, 7, 60}, {14, 3, 20}}}), ElementsAre());
  EXPECT_THAT(said_of({}, {.launches = 6}), ElementsAre());
  EXPECT_THAT(said_of({.file = ""}, kSlowerAtLine13), ElementsAre());
  gpuwork::Run other_gpu = recording_of(kSlowerAtLine13);
  other_gpu.devices[0].name = "Another GPU";
  EXPECT_THAT(said_of(recording_of({}), other_gpu), ElementsAre());
}

TEST(SourceChanges, SamplingNoiseNamesNoLine) {
  std::mt19937 random(std::seed_seq::result_type{17});  // NOLINT(*-msc32-c,*-msc51-cpp,*-random-generator-seed)
  const auto noisy = [&](const MadeKernel& kernel, double samples_per_us) {
    gpuwork::Run run = made_run({{.kernel_ns = static_cast<double>(kernel.ns())}});
    run.sampled_code.push_back(code_of(kernel, [&](const MadeLine& line) {
      std::poisson_distribution<std::int64_t> samples(samples_per_us * static_cast<double>(line.us) /
                                                      static_cast<double>(line.instructions));
      return decltype(Instruction::values){{"wait", samples(random)}};
    }));
    return run;
  };
  MadeKernel slower;
  slower.lines[2].us += 10;
  for (const double samples_per_us : {0.3, 3.0, 30.0, 3000.0}) {
    int named = 0;
    for (int trial = 0; trial < 30; ++trial) {
      for (const SourceChange& change :
           compare_runs(noisy({}, samples_per_us), noisy(slower, samples_per_us)).source_changes) {
        for (const TimedLinePair& line : change.lines) EXPECT_EQ(line.changed.value().where.line, 13);
        ++named;
      }
    }
    EXPECT_TRUE(samples_per_us < 3000 || named == 30);
  }
}

TEST(SourceChanges, ACauseGoesBeforeItsVictims) {
  const MadeKernel sound{.counted = true};
  const MadeKernel faulty{.lines = {{10, 4, 10}, {11, 2, 400}, {13, 7, 30, true}, {14, 3, 20}}, .counted = true};
  EXPECT_THAT(said_of(sound, faulty), ElementsAre("New cause in add: bank conflicts at k.cu:13. Evidence: a warp's "
                                                  "access takes 32 passes where 1 would do."));
  EXPECT_THAT(said_of(faulty, sound), ElementsAre("No longer a cause in add: bank conflicts at k.cu:13 of the base."));
  EXPECT_THAT(said_of({}, faulty), ElementsAre(StartsWith("More time in add, per launch: k.cu:11, ")));

  MadeKernel without_lines = faulty;
  without_lines.file = "";
  EXPECT_THAT(said_of(sound, without_lines), ElementsAre(HasSubstr("bank conflicts at offset 0x60.")));
}

TEST(SourceChanges, ACauseThatMovedIsNotNewButOneAtAFurtherLineIs) {
  const MadeKernel base{.lines = {{10, 4, 10}, {11, 5, 40}, {13, 7, 30, true}}, .counted = true};
  MadeKernel moved{.lines = {{20, 4, 210}, {21, 5, 40}, {23, 7, 30, true}}, .file = "/new/k.cu", .counted = true};
  EXPECT_THAT(said_of(base, moved), ElementsAre("More time in add, per launch: k.cu:20 (was k.cu:10), 10.0 us -> "
                                                "210 us. A line may wait because of another's work."));
  moved.lines[1].conflicts = true;
  EXPECT_THAT(said_of(base, moved), ElementsAre(StartsWith("New cause in add: bank conflicts at k.cu:21.")));
}

TEST(SourceChanges, AKernelOfSeveralBenchmarksHasSharesAndNoTimes) {
  const auto bench = [](const MadeKernel& kernel, const std::vector<std::string>& rows) {
    gpuwork::Run run = made_run(transformed(rows, [&](const std::string& row) {
      return MadeRow{.workload = row, .kernel_ns = static_cast<double>(kernel.ns())};
    }));
    add_made_source(run, kernel, rows[0]);
    return run;
  };
  EXPECT_THAT(said_of(bench({}, {"small"}), bench(kSlowerAtLine13, {"small"})),
              ElementsAre(StartsWith("More time in add of small, per launch: k.cu:13, 30.0 us -> 230 us. ")));
  EXPECT_THAT(said_of(bench({}, {"small", "large"}), bench(kSlowerAtLine13, {"small", "large"})),
              ElementsAre(StartsWith("More of the time of add, over all its sampled launches: k.cu:13, 30% -> 77%. ")));
}

}  // namespace
}  // namespace gpuwork::test
