#include <gtest/gtest.h>

#include <cstring>
#include <limits>

#include "workloads/support/copies.hpp"
#include "workloads/support/parts.hpp"
#include "workloads/support/patterns.hpp"

namespace gpuwork::workloads {
namespace {

constexpr std::int64_t kBeyond32Bits = (std::int64_t{1} << 32) + 5;

void expect_cover(const std::vector<Part>& parts, std::int64_t n) {
  std::int64_t next = 0;
  for (const Part part : parts) {
    EXPECT_EQ(part.first, next);
    next += part.count;
  }
  EXPECT_EQ(next, n);
}

TEST(Parts, ShardsCoverAnySizeEvenly) {
  EXPECT_EQ(split_evenly(10, 3), (std::vector<Part>{{0, 4}, {4, 3}, {7, 3}}));
  EXPECT_EQ(split_evenly(1, 3), (std::vector<Part>{{0, 1}, {1, 0}, {1, 0}}));
  for (std::int64_t shards = 1; shards <= 9; ++shards) expect_cover(split_evenly(kBeyond32Bits, shards), kBeyond32Bits);
}

TEST(Parts, ChunksAreFewAlignedAndNeverEmpty) {
  EXPECT_EQ(split_for_overlap(50'000, 4).size(), 1);
  EXPECT_EQ(split_for_overlap(64 * kMi, 4).size(), 32);
  for (const std::int64_t n : {std::int64_t{1}, 256 * kKi + 1, std::int64_t{1'000'003}, 64 * kMi + 1, kBeyond32Bits}) {
    const std::vector<Part> chunks = split_for_overlap(n, 4);
    expect_cover(chunks, n);
    EXPECT_LE(chunks.size(), 32);
    for (const Part chunk : chunks) EXPECT_TRUE(chunk.count > 0 && chunk.first % 4 == 0) << n;
  }
}

TEST(Patterns, AWrongOperationOrAWrappedIndexGivesAnotherValue) {
  for (std::int64_t i = 0; i < 10'000; ++i) {
    ASSERT_NE(kIntA(i), kIntB(i));
    ASSERT_NE(kIntSum(i), kIntDifference(i));
    ASSERT_NE(kIntDifference(i), -1);
    ASSERT_NE(kIntSum(i), kIntSum(i + (std::int64_t{1} << 32)));
    ASSERT_NE(kFloatA(i) * kFloatB(i), kFloatA(i) + kFloatB(i));
  }
}

TEST(Patterns, TheCheckNamesTheFirstWrongElement) {
  const auto index = [](std::int64_t i) { return i; };
  std::vector<std::int64_t> values(8);
  fill_with(std::span(values), index, kBeyond32Bits);
  EXPECT_TRUE(check_values("sum", std::span(values), index, kBeyond32Bits));
  values.back() = -1;
  try {
    check_values("sum", std::span(values), index, kBeyond32Bits);
    FAIL();
  } catch (const WrongResult& error) {
    EXPECT_STREQ(error.what(), "sum[4294967308] is -1, not 4294967308");
  }
}

TEST(Patterns, PoisonNeverMatches) {
  EXPECT_FALSE(matches(std::numeric_limits<double>::quiet_NaN(), 1.0));
  EXPECT_FALSE(matches(std::numeric_limits<float>::quiet_NaN(), 1.0F));
  EXPECT_FALSE(matches(1 + 1e-12, 1.0));
  EXPECT_TRUE(matches(1 + 1e-15, 1.0));
}

TEST(Copies, OnlyACopyOfExactlyTheRightLengthPasses) {
  const auto passes = [](std::int64_t asked, std::int64_t copied) {
    const CopiedWords words{asked};
    std::vector<std::uint64_t> from(words.count());
    std::vector<std::uint64_t> to(words.count(), ~std::uint64_t{0});
    fill_with(std::span(from), kWordA);
    std::memcpy(to.data(), from.data(), copied);
    try {
      return check_values("word", std::span(to), words);
    } catch (const WrongResult&) {
      return false;
    }
  };
  for (const int bytes : {1, 8, 13, 4096}) EXPECT_TRUE(passes(bytes, bytes)) << bytes;
  EXPECT_FALSE(passes(13, 12));
  EXPECT_FALSE(passes(13, 14));
}

}  // namespace
}  // namespace gpuwork::workloads
