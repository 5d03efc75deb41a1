// Collectives of built Kineto traces: four ranks in the group "0", and pairs of them in groups that share the name "1".
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "reports/base/join.hpp"
#include "reports/base/lists.hpp"
#include "reports/formats/load.hpp"
#include "reports/model/filter.hpp"
#include "reports/present/collective_tables.hpp"
#include "tests/support/files.hpp"

namespace gpuwork::test {
namespace {

constexpr std::int64_t kSecondUs = 1'000'000, kStepUs = 10'000, kHangUs = 5 * kStepUs;

struct RankTrace {
  int rank = 0;
  std::int64_t clock_us = 0, end_us = kHangUs;
  bool numbered = true, lossy = false;
  std::vector<std::string> events;

  /// Without a duration the kernel never ends, and only the operator is in the trace.
  void add(bool pair, int sequence, std::int64_t start_us, std::optional<std::int64_t> duration_us) {
    const std::string arguments = fmt::format(
        R"("args":{{"External id":{},"device":{},"stream":7,"Collective name":"{}","In msg nelems":1000000,"Out msg nelems":{},)"
        R"("Group size":{},"dtype":"{}","Process Group Name":"{}","Process Group Ranks":"{}"{}}})",
        events.size(), rank, pair ? "_allgather_base" : "allreduce", pair ? 2'000'000 : 1'000'000, pair ? 2 : 4,
        pair ? "BFloat16" : "Float", pair ? 1 : 0,
        !pair      ? "[0, 1, 2, 3]"
        : rank < 2 ? "[0, 1]"
                   : "[2, 3]",
        numbered ? fmt::format(R"(,"Seq":{})", sequence) : "");
    event("cpu_op", "record_param_comms", start_us - 20, 10, arguments);
    if (duration_us) event("kernel", "ncclDevKernel_Generic", start_us, *duration_us, arguments);
  }

  void event(const char* category, const char* name, std::int64_t start_us, std::int64_t duration_us,
             const std::string& arguments) {
    events.push_back(fmt::format(R"({{"ph":"X","cat":"{}","name":"{}","pid":1,"tid":1,"ts":{},"dur":{},{}}})", category,
                                 name, 1000 * kSecondUs + clock_us + start_us, duration_us, arguments));
  }

  /// Rank 2 comes 300 us after the others to the all-reduce, which then takes 100 us.
  void add_steps(int first = 0, int end = 5) {
    for (int step = first; step < end; ++step) {
      const std::int64_t wait = rank == 2 ? 0 : 300;
      add(false, step + 1, step * kStepUs + 1000 - wait, 100 + wait);
      add(true, step + 1, step * kStepUs + 2000, rank < 2 ? 50 : 80);
    }
  }

  [[nodiscard]] std::string text() const {
    RankTrace whole = *this;
    whole.event("Trace", "PyTorch Profiler (0)", 0, end_us, R"("args":{})");
    return fmt::format(R"({{"distributedInfo":{{"rank":{},"world_size":4}},"WARNING":[{}],"traceEvents":[{}]}})", rank,
                       lossy ? R"("Dropped 5 activity records")" : "", join(whole.events, ","));
  }
};

class BuiltJob : public testing::Test {
 protected:
  void add_steps() {
    for (RankTrace& trace : traces) trace.add_steps();
  }

  /// All but rank 3 wait in a sixth all-reduce, and all are traced for 30 s.
  void hang(std::optional<std::int64_t> aborted_after_us = {}) {
    add_steps();
    for (RankTrace& trace : traces) {
      trace.end_us = 30 * kSecondUs;
      if (trace.rank != 3) trace.add(false, 6, kHangUs, aborted_after_us);
    }
  }

  std::vector<std::filesystem::path> files() {
    std::vector<std::filesystem::path> paths;
    for (const RankTrace& trace : traces)
      write_file(paths.emplace_back(folder / fmt::format("{}.json", trace.rank)), trace.text());
    return paths;
  }

  /// Rank by rank, which must agree with the merged run.
  JobCollectives matched() {
    std::vector<RankCollectives> ranks;
    for (const auto& path : files()) std::ranges::move(extract_collectives(load_run(path)), std::back_inserter(ranks));
    JobCollectives job = match_rank_collectives(ranks);
    const JobCollectives merged = summarize(load_runs(files())).collectives;
    EXPECT_EQ(said(job), said(merged));
    EXPECT_EQ(transformed(job.totals, &CollectiveTotal::bus_bytes_per_second),
              transformed(merged.totals, &CollectiveTotal::bus_bytes_per_second));
    return job;
  }

  static std::string said(const JobCollectives& job) {
    return join(transformed(missed_collective_prose(job).sentences, &Sentence::text), " ");
  }

  void expect_bandwidths(std::int64_t count) {
    const JobCollectives job = matched();
    EXPECT_EQ(said(job), "");
    ASSERT_EQ(job.totals.size(), 3);
    const CollectiveTotal& all = job.totals[0];
    EXPECT_EQ(all.count, count);
    EXPECT_EQ(all.bytes, count * 4'000'000);
    EXPECT_EQ(all.time_ns, count * 100'000);
    EXPECT_EQ(all.waiting_ns, count * 225'000);
    EXPECT_DOUBLE_EQ(all.algorithm_bytes_per_second.value_or(0), 40e9);
    EXPECT_DOUBLE_EQ(all.bus_bytes_per_second.value_or(0), 60e9);
    for (const CollectiveTotal& pair : std::span(job.totals).subspan(1))
      EXPECT_DOUBLE_EQ(pair.bus_bytes_per_second.value_or(0), pair.members == "[0, 1]" ? 40e9 : 25e9);
  }

  TempDir folder;
  std::vector<RankTrace> traces{{0}, {1}, {2}, {3}};
};

TEST_F(BuiltJob, HasEachGroupsBusBandwidthWhateverTheClocks) {
  traces[1].clock_us = 7 * kSecondUs;
  add_steps();
  expect_bandwidths(5);
}

TEST_F(BuiltJob, IsMatchedByOrderWithoutSequencesOrACommonClock) {
  for (RankTrace& trace : traces) trace.numbered = false;
  traces[1].clock_us = 7 * kSecondUs;
  add_steps();
  expect_bandwidths(5);
}

TEST_F(BuiltJob, LeavesOutTheCollectivesThatSomeTracesMissAtTheirEdges) {
  for (const bool numbered : {true, false}) {
    for (RankTrace& trace : traces) {
      trace = {.rank = trace.rank, .numbered = numbered};
      trace.add_steps(trace.rank == 0 ? 1 : 0, trace.rank == 0 ? 8 : 7);
    }
    traces[2].end_us = 30 * kSecondUs;
    expect_bandwidths(6);
  }
}

TEST_F(BuiltJob, GetsASentenceIfCollectivesTakeMuchOfItsTime) {
  for (RankTrace& trace : traces) trace.add(false, 1, 1000, 100);
  EXPECT_EQ(collective_prose(summarize(load_runs(files()))).sentences.at(0).text,
            "all_reduce in group 0 takes 100 us in all, at a bus bandwidth of 60.0 GB/s.");
}

TEST_F(BuiltJob, IsBalancedWithinEachGroup) {
  add_steps();
  const Balance balance = summarize(load_runs(files())).explanation.balance.value_or(Balance{});
  EXPECT_EQ(balance.collectives, 15);
  EXPECT_EQ(balance.late, 2);
}

TEST_F(BuiltJob, SaysWhenRanksHaveNoTrace) {
  add_steps();
  const gpuwork::Run run = load_run(files()[0]);
  const Summary summary = summarize(run);
  EXPECT_EQ(collective_prose(summary).sentences.size(), 0);
  EXPECT_NE(collective_table(run, summary).note, "");
  EXPECT_DOUBLE_EQ(summary.collectives.totals.at(0).bus_bytes_per_second.value_or(0), 15e9);
}

TEST_F(BuiltJob, NamesTheRankThatNeverArrived) {
  traces[3].clock_us = -60 * kSecondUs;
  hang();
  traces[0].lossy = true;
  EXPECT_EQ(said(matched()),
            "Rank 3 never reached collective 6 (all_reduce) of group 0; 3 ranks waited there for at least 30.0 s.");
}

TEST_F(BuiltJob, NamesItWhenTheOthersWereAborted) {
  hang(20 * kSecondUs);
  EXPECT_EQ(said(matched()),
            "Rank 3 never reached collective 6 (all_reduce) of group 0; 3 ranks waited there for at least 20.0 s.");
}

TEST_F(BuiltJob, DoesNotBlameARankThatWaitsForTheAbsentOne) {
  add_steps();
  for (RankTrace& trace : traces) {
    trace.end_us = 30 * kSecondUs;
    if (trace.rank != 3) trace.add(trace.rank == 2, 6, kHangUs, {});
  }
  const JobCollectives job = matched();
  ASSERT_EQ(job.missed.size(), 2);
  for (const MissedCollective& missed : job.missed) EXPECT_EQ(missed.absent_ranks, std::vector<std::int64_t>{3});
}

TEST_F(BuiltJob, SaysThatRanksWaitForEachOtherInDifferentGroups) {
  hang();
  traces[3].add(true, 6, kHangUs, {});
  const JobCollectives job = matched();
  ASSERT_EQ(job.missed.size(), 2);
  EXPECT_TRUE(job.missed[0].held_elsewhere);
}

TEST_F(BuiltJob, NamesNoRankWhoseTraceEndsEarly) {
  traces[3].clock_us = 60 * kSecondUs;
  hang(20 * kSecondUs);
  traces[3].end_us = kSecondUs;
  EXPECT_EQ(said(matched()), "");
}

TEST_F(BuiltJob, NamesNoRankWhenTheOthersTracesEndEarly) {
  hang();
  for (int rank = 0; rank < 3; ++rank) traces[rank].end_us = kSecondUs;
  EXPECT_EQ(said(matched()), "");
}

TEST_F(BuiltJob, NamesNoRankThatIsIncompleteOrHasNoFile) {
  hang();
  traces[3].lossy = true;
  EXPECT_EQ(said(matched()), "");
  traces.pop_back();
  EXPECT_EQ(said(matched()), "");
}

TEST_F(BuiltJob, NamesItThoughAnotherTraceEndedLongBefore) {
  hang();
  traces[1] = {.rank = 1};
  traces[1].add_steps(0, 2);
  EXPECT_EQ(matched().missed.at(0).absent_ranks, std::vector<std::int64_t>{3});
}

TEST_F(BuiltJob, NamesNoRankWhileTheOthersStillCompute) {
  hang();
  for (int rank = 0; rank < 3; ++rank) traces[rank].event("kernel", "gemm", kHangUs, 29 * kSecondUs, R"("args":{})");
  EXPECT_EQ(said(matched()), "");
}

TEST_F(BuiltJob, NamesNoRankIfOnlyTheOthersHostsRanAhead) {
  hang();
  for (RankTrace& trace : traces) trace.add(false, trace.rank == 3 ? 6 : 7, kHangUs + 100, {});
  EXPECT_EQ(said(matched()), "");
}

TEST_F(BuiltJob, NamesNoRankIfTheGroupWentOn) {
  hang(20 * kSecondUs);
  traces[0].add(false, 7, 21 * kSecondUs, 100);
  EXPECT_EQ(said(matched()), "");
}

TEST_F(BuiltJob, AFilterKeepsTheCollectivesOfItsKernelsAndNamesNoRank) {
  hang(20 * kSecondUs);
  gpuwork::Run run = load_runs(files());
  RunFilter filter;
  filter.from_ns = 15'000'000;
  filter_run(run, filter);
  const JobCollectives job = summarize(run).collectives;
  EXPECT_EQ(job.totals.at(0).count, 3);
  EXPECT_EQ(said(job), "");
}

TEST(RealCollectives, AreReadFromOneRanksTrace) {
  const auto file = shared_file("data/kineto/b200_eager.json.gz");
  if (!file) GTEST_SKIP() << "GPUWORK_SHARED is not set";
  const JobCollectives job = match_rank_collectives(extract_collectives(load_run(*file)));
  const auto found = std::ranges::find(job.totals, CollectiveKind::all_gather, &CollectiveTotal::kind);
  ASSERT_NE(found, job.totals.end());
  EXPECT_EQ(found->ranks, 8);
  EXPECT_EQ(found->bytes, found->count * 201'088 * 2);
}

}  // namespace
}  // namespace gpuwork::test
