#include <gtest/gtest.h>

#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork::test {
namespace {

TEST(Main, PrintsItsVersion) {
  const Outcome outcome = run_gpuwork({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(outcome.out.starts_with("gpuwork 0."));
}

TEST(Main, AnOutputNeverReplacesAnInput) {
  const TempDir folder;
  const std::string report = read_file(source_file("tests/data/report_v1.json"));
  const std::string path = folder / "a.json";
  write_file(path, report);
  EXPECT_EQ(run_gpuwork({"compare", path, path, "-o", folder / "./a.json"}).status, 2);
  EXPECT_EQ(run_gpuwork({"export", path, "--format", "html", "-o", path}).status, 2);
  EXPECT_EQ(read_file(path), report);

  EXPECT_EQ(run_gpuwork({"export", path, "-o", folder / "a.html"}).status, 0);
  EXPECT_TRUE(read_file(folder / "a.html").starts_with("<!"));
  EXPECT_EQ(run_gpuwork({"export", path, "-o", folder / "a.html.gz"}).status, 0);
  EXPECT_TRUE(run_shell("zcat " + shell_word(folder / "a.html.gz")).out.starts_with("<!"));
  EXPECT_NE(run_gpuwork({"show", path, path}).err.find("copies of one run"), std::string::npos);
}

TEST(Main, APerfettoExportIsNotTakenForAKinetoTrace) {
  const TempDir folder;
  run_gpuwork(
      {"export", source_file("tests/data/h100_copies.json.gz"), "--format", "perfetto", "-o", folder / "p.json"});
  const Outcome outcome = run_gpuwork({"show", folder / "p.json"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.err.find("export for Perfetto"), std::string::npos) << outcome.err;
}

TEST(Main, RunsOfDifferentCommandsAreMergedWithAWarning) {
  const TempDir folder;
  for (const std::string name : {"a", "b"}) {
    write_file(folder / (name + ".json"),
               R"({"format": "gpuwork", "format_version": 1, "samples": [{}], "command": [")" + name + "\"]}");
  }
  EXPECT_NE(run_gpuwork({"show", folder.path()}).err.find("Different commands"), std::string::npos);
}

TEST(Main, FiltersThatBenchmarksWouldIgnoreAreRefused) {
  const std::string report = source_file("examples/reports/h100_a.json");
  const Outcome outcome = run_gpuwork({"compare", report, report, "--kernel", "VecAdd"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.err.find("bench --filter"), std::string::npos);
}

TEST(Main, AnUnknownCommandIsAUsageError) {
  const Outcome outcome = run_gpuwork({"frobnicate"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.err.find("frobnicate"), std::string::npos);
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(run_gpuwork({"comapre"}).err.ends_with("did you mean 'compare'?\n"));
}

}  // namespace
}  // namespace gpuwork::test
