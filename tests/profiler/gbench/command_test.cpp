// What `gpuwork bench` does before it needs a GPU.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork::test {
namespace {

TEST(BenchCommand, ListsRowsWithoutAGpu) {
  const Outcome outcome = run_gpuwork({"bench", "--list", "--filter", "^busy_wait", "--set", "cycles=1k..2k"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "busy_wait/n:50000/threads:256/cycles:1000\nbusy_wait/n:50000/threads:256/cycles:2000\n");
}

TEST(BenchCommand, TheRowsThatDrawTheMostPowerComeLast) {
  const std::string rows = run_gpuwork({"bench", "--list"}).out;
  const std::string last = rows.substr(rows.find("limit_tensor/"));
  EXPECT_EQ(std::ranges::count(last, '\n'), 6) << last;
}

TEST(BenchCommand, AProgramThatUsesTheWholeApiKeepsItsRows) {
  const Outcome outcome = run_gpuwork({"bench", "--list", "--devices", "0,0", "--filter", ".", "--set", "mode=other",
                                       "--", built_file("tests/whole_api")});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out,
            "single/n:3\nsingle/n:8\nsingle/n:32\nsingle/n:5\nsingle/n:7\n"
            "pair/a:1/b:2\npair/a:3/b:5\npair/a:4/b:5\npair/a:8/b:9\npair/a:64/b:9\n"
            "everything/mode:other/n:1000/threads:64\nregistered\n");
}

TEST(BenchCommand, EachRefusalIsOneLineAndLeavesNothing) {
  const TempDir folder;
  const auto expect = [&](const std::string& arguments, int status, const char* cause) {
    const Outcome outcome = run_shell("cd " + shell_word(folder.path()) + "; CUDA_VISIBLE_DEVICES= " +
                                      shell_word(built_file("bin/gpuwork")) + " bench " + arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_NE(outcome.err.find(cause), std::string::npos) << outcome.err;
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
    EXPECT_TRUE(std::filesystem::is_empty(folder.path())) << arguments;
  };
  expect("-o a.json --set threads=0", 2, "from 1 to 1024");
  expect("-o a.json --set threads=4096", 2, "from 1 to 1024");
  expect("-o a.json --set size=1", 2, "'size'");
  expect("-o a.json --devices first", 2, "--devices");
  expect("-o a.json --label note", 2, "KEY=VALUE");
  expect("-o missing/a.json", 2, "missing");
  expect("-o a.json -- true", 2, "gpuwork record");
  expect("--list -- true", 2, "gpuwork record");
  expect("-o a.json", 4, "gpuwork: ");
}

}  // namespace
}  // namespace gpuwork::test
