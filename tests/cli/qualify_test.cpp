#include <gtest/gtest.h>

#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork::test {
namespace {

std::string h100_report() { return source_file("references/H100.json.gz"); }

TEST(CheckReference, FindsAShippedModelInAnyCaseAndListsThemForAnUnknownOne) {
  EXPECT_EQ(run_gpuwork({"check", h100_report(), "--reference", "h100"}).status, 0);
  const Outcome unknown = run_gpuwork({"check", h100_report(), "--reference", "Z9"});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_NE(unknown.err.find("H100"), std::string::npos) << unknown.err;
}

TEST(CheckReference, RefusesAFilterThatItWouldIgnore) {
  EXPECT_EQ(run_gpuwork({"check", h100_report(), "--reference", "H100", "--device", "7"}).status, 2);
}

TEST(FleetCommand, PassesEqualGpusAndNamesAFileThatItCannotRead) {
  EXPECT_EQ(run_gpuwork({"fleet", source_file("examples/reports")}).status, 0);
  EXPECT_EQ(run_gpuwork({"fleet", h100_report(), h100_report()}).status, 3);
  EXPECT_EQ(run_gpuwork({"fleet", h100_report()}).status, 3);
  const TempDir folder;
  write_file(folder / "node3.json", R"({"format": "gpuwork", )");
  const Outcome broken = run_gpuwork({"fleet", h100_report(), folder.path()});
  EXPECT_EQ(broken.status, 2);
  EXPECT_NE(broken.err.find("node3.json"), std::string::npos) << broken.err;
}

}  // namespace
}  // namespace gpuwork::test
