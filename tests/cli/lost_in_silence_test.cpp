// Shared files that once lost data or were misread without a word.
#include <gtest/gtest.h>

#include "reports/formats/load.hpp"
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork::test {
namespace {

class SharedFaults : public testing::Test {
 protected:
  void SetUp() override {
    if (!shared_file("faults")) GTEST_SKIP() << "needs GPUWORK_SHARED";
  }
  static std::string fault(const std::string& name) { return *shared_file("faults") / name; }
};

TEST(Journal, WithoutItsSupervisorsFileIsIncomplete) {
  const TempDir folder;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(source_file("tests/data/journal_v1"))) {
    if (!file.filename().native().starts_with("_run")) std::filesystem::copy(file, folder.path());
  }
  EXPECT_EQ(load_run(folder.path()).loss.at("missing_files"), 1);
}

TEST_F(SharedFaults, LaunchesWithoutKernelsCannotPass) {
  EXPECT_EQ(load_run(fault("launches_without_kernels.json")).loss.at("launches_without_kernels"), 20);
  EXPECT_EQ(
      run_gpuwork({"check", fault("kernels_lost_and_slower.json"), "--budget", fault("budget_total.json")}).status, 3);
}

TEST_F(SharedFaults, ATraceThatSaysItLostRecordsIsIncomplete) {
  const TempDir folder;
  ASSERT_EQ(
      run_shell("python3 " + shell_word(fault("make.py")) + " " + shell_word(folder.path()) + " says_it_lost_records")
          .status,
      0);
  EXPECT_EQ(load_run(folder / "says_it_lost_records/run.json").loss.at("dropped_by_tracer"), 5000);
}

TEST_F(SharedFaults, GpusOfTwoMakersAreNotJudged) {
  const Outcome outcome = run_gpuwork({"compare", fault("one_h100.json"), fault("one_mi300.json")});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_NE(outcome.out.find("the GPU models differ"), std::string::npos) << outcome.out;
}

TEST_F(SharedFaults, UnescapedStringsCostOnlyAWarning) {
  for (const char* name : {"windows_path.json", "windows_trace_name.json", "control_character.json"}) {
    const gpuwork::Run run = load_run(fault(name));
    EXPECT_EQ(run.timeline.operations.duration_ns, std::vector<Ns>{100'000}) << name;
    EXPECT_EQ(run.warnings.size(), 1U) << name;
    EXPECT_TRUE(run.complete()) << name;
  }
}

TEST_F(SharedFaults, OtherToolsAreNamed) {
  EXPECT_NE(run_gpuwork({"show", fault("nvbench_2021.json")}).err.find("this is NVBench's"), std::string::npos);
  EXPECT_NE(run_gpuwork({"show", fault("pytest_benchmark.json")}).err.find("this is pytest-benchmark's"),
            std::string::npos);
}

TEST_F(SharedFaults, AnExportKeepsItsFileAndGivesNoFalseDriver) {
  const TempDir folder;
  const std::string bytes = read_file(fault("driver_without_dots.sqlite")), copy = folder / "n.sqlite";
  write_file(copy, bytes);
  EXPECT_EQ(run_gpuwork({"export", copy, "-o", copy}).status, 2);
  EXPECT_EQ(read_file(copy), bytes);
  const Outcome outcome = run_gpuwork({"export", copy});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out.find("5351290"), std::string::npos);
}

}  // namespace
}  // namespace gpuwork::test
