// `show` of a job, rank by rank.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "reports/model/merge.hpp"
#include "reports/model/normalize.hpp"
#include "reports/model/table.hpp"
#include "reports/summary/report_writer.hpp"
#include "tests/support/files.hpp"
#include "tests/support/made_runs.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork {
namespace {

using Shown = nlohmann::json;

struct MadeJob {
  int ranks = 12, steps = 12, ranks_a_file = 1;
  unsigned seed = 1;
  bool collectives = true;
  std::map<int, Ns> slow_kernel, slow_host;  ///< By rank, what is added to each step.
  int missing = -1;
  int groups = 0;  ///< That the trace names. Without any, collectives are known only as kernels.
  int hung = -1;   ///< It never reaches the last collective.
};

/// A step has three kernels of 300 µs, give or take 5%, and ends in an all-reduce.
std::vector<Run> make_ranks(const MadeJob& job) {
  std::mt19937 random(job.seed);
  std::vector<Run> runs(job.ranks, test::blank_recording());
  std::vector<Ns> now(job.ranks, 1'000'000);
  const auto launch = [&](int rank, const std::string& name, Ns duration) {
    test::add_launched(runs[rank], {.kind = WorkKind::kernel, .name = name}, now[rank] - 4000, now[rank], duration);
    now[rank] += duration + 5000;
  };
  for (int step = 0; step < job.steps; ++step) {
    for (int rank = 0; rank < job.ranks; ++rank) {
      if (job.slow_host.contains(rank)) now[rank] += job.slow_host.at(rank);
      for (const char* name : {"forward", "backward"}) launch(rank, name, 285'000 + static_cast<Ns>(random() % 30'000));
      launch(rank, "adam", 300'000 + (job.slow_kernel.contains(rank) ? job.slow_kernel.at(rank) : 0));
    }
    const bool hangs = job.hung >= 0 && step + 1 == job.steps;
    const Ns end = std::ranges::max(now) + (hangs ? 20'000'000'000 : 100'000);
    for (int rank = 0; rank < job.ranks && job.collectives; ++rank) {
      if (hangs && rank == job.hung) continue;
      Timeline& timeline = runs[rank].timeline;
      if (job.groups > 0) {
        timeline.collectives.add({.start_ns = now[rank],
                                  .duration_ns = end - now[rank],
                                  .process = 0,
                                  .stream = 0,
                                  .group = Interner(timeline.names)(fmt::format("group {}", rank % job.groups)),
                                  .kind = CollectiveKind::all_reduce,
                                  .sequence = step,
                                  .bytes = 1 << 20,
                                  .ranks = (job.ranks + job.groups - 1 - rank % job.groups) / job.groups});
      }
      launch(rank, "ncclDevKernel_AllReduce", end - now[rank]);
    }
  }
  for (int rank = 0; rank < job.ranks; ++rank) {
    runs[rank].world_size = job.ranks;
    runs[rank].processes[0].rank = rank;
    runs[rank].devices[0].id = rank;
    runs[rank].devices[0].uuid = fmt::format("GPU-{}", rank);
    runs[rank].timeline.trace_ends.add({.time_ns = std::ranges::max(now), .process = 0, .complete = true});
    normalize(runs[rank].timeline);
  }
  if (job.missing >= 0) runs.erase(runs.begin() + job.missing);
  return runs;
}

/// The files' names are in the opposite order of their ranks.
void write_ranks(const MadeJob& job, const std::filesystem::path& folder) {
  const std::vector<Run> runs = make_ranks(job);
  for (auto first = runs.begin(); first != runs.end();) {
    const auto end = first + std::min<std::ptrdiff_t>(job.ranks_a_file, runs.end() - first);
    Run run = merge_runs({first, end});
    run.loss.clear();
    run.warnings.clear();
    write_report(run, {}, folder / fmt::format("{}.json", runs.end() - first));
    first = end;
  }
}

std::string show_text(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "show");
  const test::Outcome outcome = test::run_gpuwork(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

std::string text_of_job(const MadeJob& job, const char* option = "--format=text") {
  const test::TempDir folder;
  write_ranks(job, folder.path());
  return show_text({folder.path(), option});
}

/// Returns the result by rank.
Shown expect_as_merged(const std::filesystem::path& folder) {
  Shown by_rank = Shown::parse(show_text({folder, "--format=json", "--by-rank"}));
  Shown merged = Shown::parse(show_text({folder, "--format=json"}));
  for (const char* key : {"median_ns", "counters", "live", "any_busy_ns", "all_busy_ns"}) {
    for (const char* list : {"kernels", "devices"}) {
      for (Shown& row : merged.at(list)) row.erase(key);
    }
    if (merged.at("balance").is_object()) merged.at("balance").erase(key);
  }
  for (const char* key :
       {"complete", "loss", "warnings", "clocks", "devices", "kernels", "balance", "collectives", "missed_collectives"})
    EXPECT_EQ(by_rank.at(key), merged.at(key)) << key;
  return by_rank;
}

/// The rank's row against `show` of its file.
void expect_as_alone(const Shown& rank, const std::filesystem::path& file) {
  Shown alone = Shown::parse(show_text({file, "--format=json"}));
  for (Shown& finding : alone.at("findings")) finding["device"] = rank.at("findings").at(0).at("device");
  for (const char* key : {"verdict", "findings", "replay"}) EXPECT_EQ(rank.at(key), alone.at(key)) << key;
  for (const auto& [key, value] : rank.at("steps").items()) EXPECT_EQ(value, alone.at("steps").at(key)) << key;
}

TEST(ManyRanks, RandomJobsHaveTheFiguresOfTheMergedRun) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto below = [&](int bound) { return static_cast<int>(random() % static_cast<unsigned>(bound)); };
    MadeJob job{3 + below(12), 4 + below(10), 1 + below(3), seed, below(4) > 0};
    job.slow_kernel[below(job.ranks)] = below(200'000);
    job.slow_host[below(job.ranks)] = below(200'000);
    job.groups = below(3);
    if (below(4) == 0) job.hung = below(job.ranks);
    if (below(3) == 0) job.missing = below(job.ranks);
    const test::TempDir folder;
    write_ranks(job, folder.path());
    const Shown ranks = expect_as_merged(folder.path()).at("ranks");
    ASSERT_EQ(std::ssize(ranks), job.ranks - (job.missing >= 0 ? 1 : 0));
    // A rank's own figures do not depend on who shares its file.
    job.ranks_a_file = 1;
    const test::TempDir apart;
    write_ranks(job, apart.path());
    expect_as_alone(ranks.back(), apart / "1.json");
  }
}

TEST(ManyRanks, ARealJobHasTheFiguresOfTheMergedRun) {
  const auto folder = test::shared_file("data/kineto/dlrm_8rank");
  if (!folder) GTEST_SKIP() << "GPUWORK_SHARED is not set";
  const Shown job = expect_as_merged(*folder);
  EXPECT_EQ(job.at("late_rank"), 7);
  EXPECT_EQ(job.at("odd_ranks"), Shown::array());
  for (const auto& file : std::filesystem::directory_iterator(*folder))
    expect_as_alone(job.at("ranks").at(std::stoul(file.path().filename().string().substr(6, 1))), file);
}

TEST(ManyRanks, AHealthyJobNamesNoRank) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const MadeJob job{.ranks = 4 + static_cast<int>(seed), .seed = seed, .collectives = seed % 4 > 0};
    EXPECT_TRUE(text_of_job(job, "--by-rank").starts_with("No rank stands out")) << seed;
  }
}

TEST(ManyRanks, ALargeJobNamesItsLateAndOddRanksOnOneScreen) {
  const std::string text = text_of_job(
      {.ranks = 40, .slow_kernel = {{3, 200'000}, {4, 250'000}, {5, 150'000}}, .slow_host = {{17, 600'000}}});
  EXPECT_TRUE(text.starts_with("Rank 17 (GPU 17) is late")) << text;
  for (const char* part : {"Rank 4 is odd: its kernels", "Rank 3 is odd", "Also odd: rank 5.", "--merged"})
    EXPECT_NE(text.find(part), std::string::npos) << text;
  EXPECT_LE(std::ranges::count(text, '\n'), 40);
}

TEST(ManyRanks, ASmallJobIsMergedAndNamesItsOddRankToo) {
  const std::string text = text_of_job({.ranks = 6, .collectives = false, .slow_host = {{2, 400'000}}});
  for (const char* part : {"Rank 2 is odd: its step takes", "GPU time in the steady state"})
    EXPECT_NE(text.find(part), std::string::npos) << text;
  EXPECT_NE(text_of_job({}, "--merged").find("GPU time in the steady state"), std::string::npos);
}

TEST(ManyRanks, ALargeJobNamesTheRankThatNeverArrived) {
  const std::string text = text_of_job({.groups = 2, .hung = 7});
  EXPECT_TRUE(text.starts_with("Rank 7 never reached collective 11")) << text;
  EXPECT_EQ(text.find("No rank"), std::string::npos) << text;
}

TEST(ManyRanks, TwoKindsOfRankAreNotOdd) {
  const MadeJob job{.collectives = false, .slow_kernel = {{0, 300'000}, {1, 300'000}, {2, 300'000}, {3, 300'000}}};
  EXPECT_TRUE(text_of_job(job).starts_with("No rank stands out"));
}

TEST(ManyRanks, BadInputIsRefusedByName) {
  const test::TempDir folder;
  write_ranks({}, folder.path());
  const auto expect_refusal = [&](const std::string& option, const std::string& words) {
    const test::Outcome outcome = test::run_gpuwork({"show", folder.path(), "--by-rank", option});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_NE(outcome.err.find(words), std::string::npos) << outcome.err;
  };
  for (const char* option : {"--merged", "--device=1", "--table=kernels", "--format=html"})
    expect_refusal(option, "does not go with");
  expect_refusal("--step=nothing", "/1.json: ");
  std::filesystem::copy(folder / "3.json", folder / "again.json");
  expect_refusal("--all", "again.json both hold rank 9");
  EXPECT_NE(show_text({folder.path()}).find("2 runs"), std::string::npos);
  write_report(test::blank_recording(), {}, folder / "again.json");
  expect_refusal("--all", "again.json: this is no recording of a job's rank");
  test::write_file(folder / "again.json", test::read_file(folder / "3.json").substr(0, 2000));
  expect_refusal("--all", "again.json: line");
}

}  // namespace
}  // namespace gpuwork
