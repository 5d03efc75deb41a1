#include "runner/output_name.hpp"

#include <gtest/gtest.h>

#include "reports/base/error.hpp"

namespace gpuwork {
namespace {

TEST(OutputName, RanksNeverShareAFile) {
  const journal::JobPlace place{3, 8};
  EXPECT_EQ(expand_output_name("{host}/{rank}-{pid}.json", place, "n1", 77), "n1/3-77.json");
  EXPECT_EQ(expand_output_name("a.b/run.json", place, "n1", 77), "a.b/run.rank3.json");
  EXPECT_EQ(expand_output_name("run.json.gz", place, "n1", 77), "run.rank3.json.gz");
  EXPECT_EQ(expand_output_name("a.b/run", place, "n1", 77), "a.b/run.rank3");
  EXPECT_EQ(expand_output_name("{host}.json", place, "n1", 77), "n1.rank3.json");
  EXPECT_EQ(expand_output_name("{host}.json", journal::JobPlace{3, 8, "", true}, "n1", 77), "n1.json");
  EXPECT_EQ(expand_output_name("run.json", std::nullopt, "n1", 77), "run.json");
  EXPECT_THROW(expand_output_name("{hostname}.json", place, "n1", 77), InputError);
  EXPECT_EQ(expand_output_name("/dev/null", place, "n1", 77), "/dev/null");
}

}  // namespace
}  // namespace gpuwork
