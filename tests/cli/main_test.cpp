#include <gtest/gtest.h>

#include "tests/support/shell.hpp"

namespace gpuwork::test {
namespace {

TEST(Main, PrintsItsVersion) {
  const Outcome outcome = run_gpuwork({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(outcome.out.starts_with("gpuwork 0."));
}

TEST(Main, AnUnknownCommandIsAUsageError) {
  const Outcome outcome = run_gpuwork({"frobnicate"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.err.find("frobnicate"), std::string::npos);
  EXPECT_EQ(outcome.out, "");
}

}  // namespace
}  // namespace gpuwork::test
