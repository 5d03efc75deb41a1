#include "reports/base/nearest.hpp"

#include <gtest/gtest.h>

namespace gpuwork {
namespace {

TEST(NearestWord, MendsSlipsAndEndingsButNotOtherWords) {
  const std::vector<std::string> known{"min", "max", "metric", "kernel_count", "kernel_ns"};
  for (const char* word : {"mx", "mxa", "amx", "maxx", "MAX", "maximum"})
    EXPECT_EQ(nearest_word(word, known), "max") << word;
  EXPECT_EQ(nearest_word("kernel", known), "kernel_ns");
  for (const char* word : {"", "m", "tag", "limit", "owner"}) EXPECT_FALSE(nearest_word(word, known)) << word;
}

}  // namespace
}  // namespace gpuwork
