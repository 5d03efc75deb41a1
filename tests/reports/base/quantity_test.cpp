#include "reports/base/quantity.hpp"

#include <gtest/gtest.h>

#include "reports/base/error.hpp"

namespace gpuwork {
namespace {

TEST(Quantity, ParsesCounts) {
  EXPECT_EQ(parse_count("64Mi"), 64 << 20);
  EXPECT_EQ(parse_count("1.5 GiB"), 3 << 29);
  EXPECT_EQ(parse_count("200kB"), 200'000);
  EXPECT_EQ(parse_count("1e6"), 1'000'000);
  EXPECT_EQ(parse_count("9007199254740993"), 9'007'199'254'740'993);
  for (const char* bad : {"", "Mi", "1.5", "12x", "1e30", "nan", "inf"}) EXPECT_THROW(parse_count(bad), InputError);
}

TEST(Quantity, ParsesDurations) {
  EXPECT_EQ(parse_duration_ns("1.5ms"), 1'500'000);
  EXPECT_EQ(parse_duration_ns("2"), 2'000'000'000);
  EXPECT_EQ(parse_duration_ns("10m"), 600'000'000'000);
  for (const char* bad : {"", "-1s", "soon", "1d"}) EXPECT_THROW(parse_duration_ns(bad), InputError);
}

TEST(Quantity, FormatsWithThreeDigits) {
  EXPECT_EQ(format_duration(812), "812 ns");
  EXPECT_EQ(format_duration(1568), "1.57 us");
  EXPECT_EQ(format_duration(999'900), "1.00 ms");
  EXPECT_EQ(format_bytes(64 << 20), "64 MiB");
  EXPECT_EQ(format_bytes(200'000), "200 kB");
  EXPECT_EQ(format_bytes(0), "0 B");
}

}  // namespace
}  // namespace gpuwork
