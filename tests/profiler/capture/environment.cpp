// Skips this folder's tests where the real CUPTI, which steps through the stand-in's records, cannot be called.
#include <gtest/gtest.h>

#include "tests/profiler/real_cupti.hpp"

namespace gpuwork::test {
namespace {

class NeedsRealCupti : public testing::Environment {
  void SetUp() override {
    // CTest looks for these words, which older versions of GoogleTest do not print here.
    if (!real_cupti_is_usable()) GTEST_SKIP() << "[  SKIPPED ] " << kCuptiNeedsADriver;
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const testing::Environment* const kEnvironment = testing::AddGlobalTestEnvironment(new NeedsRealCupti);

}  // namespace
}  // namespace gpuwork::test
