// `gpuwork record` on a stand-in for NCCL's NVTX payloads.
#include "reports/explain/collectives.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

class NcclPayloads : public RecordedGuest {
 protected:
  void SetUp() override {
    if (run_shell(program).status == 77) GTEST_SKIP() << "this toolkit's NVTX has no payload extension";
  }

  JobCollectives two_ranks(const std::string& step) {
    for (const std::string rank : {"0", "1"}) {
      const Outcome outcome = record(program + " " + rank + step, "RANK=" + rank + " WORLD_SIZE=2", "--no-calibration");
      EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
    return match_rank_collectives(extract_collectives(load_run(folder.path())));
  }

  const std::string program = shell_word(built_file("tests/nccl_guest"));
};

TEST_F(NcclPayloads, GiveEachCommunicatorItsBandwidth) {
  const JobCollectives job = two_ranks("");
  EXPECT_TRUE(job.missed.empty());
  ASSERT_EQ(job.totals.size(), 2);
  EXPECT_EQ(job.totals[0].group, "f00df00df00df00d");
  EXPECT_EQ(job.totals[0].count, 3);
  EXPECT_EQ(job.totals[0].waiting_ns, 300'000);
  EXPECT_DOUBLE_EQ(job.totals[0].bus_bytes_per_second.value_or(0), 10e9);
  // The split's payload has the parent's size, and the two calls that share a kernel have no bytes.
  EXPECT_EQ(job.totals[1].ranks, 2);
  EXPECT_EQ(job.totals[1].bytes, 3'000'000);
  EXPECT_DOUBLE_EQ(job.totals[1].algorithm_bytes_per_second.value_or(0), 20e9);
  EXPECT_DOUBLE_EQ(job.totals[1].bus_bytes_per_second.value_or(0), 10e9);
}

TEST_F(NcclPayloads, NameTheRankThatNeverCalled) {
  const JobCollectives job = two_ranks(" hang");
  ASSERT_EQ(job.missed.size(), 1);
  EXPECT_EQ(job.missed[0].absent_ranks, std::vector<std::int64_t>{1});
  EXPECT_EQ(job.missed[0].sequence, 4);
}

TEST_F(NcclPayloads, AreCountedButNotKeptOutsideAWindow) {
  ASSERT_EQ(record(program + " 0", "", "--no-calibration --range last").status, 0);
  const Timeline timeline = report().timeline;
  EXPECT_EQ(timeline.collectives.sequence, std::vector<std::int64_t>{3});
  EXPECT_EQ(timeline.trace_ends.complete, std::vector<std::uint8_t>{0});
}

}  // namespace
}  // namespace gpuwork::test
