// Holds the causes that `--source --counters` finds against the comments in a program's source.
#include <fmt/core.h>

#include "tests/gpu/gpu_test.hpp"

namespace gpuwork::test {
namespace {

using Source = GpuTest;

TEST_F(Source, EachKernelsFirstCauseIsTheMarkedOneAtItsLine) {
  const Measured result = measure("record", "--source --counters -- " + shell_word(built_file("tests/slow_code")));
  if (result.run.counters.empty()) GTEST_SKIP() << result.outcome.err;
  EXPECT_EQ(result.run.warnings, std::vector<std::string>{});
  EXPECT_EQ(result.run.sampled_code.size(), 7);
  const std::string source = read_file(source_file("tests/programs/slow_code.cu"));
  for (const KernelRoofline& kernel : result.summary.qualification.roofline.kernels) {
    const std::string name = kernel.kernel.substr(0, kernel.kernel.find('('));
    const std::size_t mark = source.find("// " + name + ": ");
    std::string expected, found;
    if (mark != std::string::npos) {
      const auto line = 1 + std::ranges::count(source.substr(0, mark), '\n');
      expected = fmt::format("{} at {}", source.substr(mark, source.find('\n', mark) - mark), line);
    }
    if (!kernel.causes.empty()) {
      const KernelCause& first = kernel.causes.front();
      found = fmt::format("// {}: {} at {}", name, name_of(first.cause), first.where.line.value_or(0));
    }
    EXPECT_TRUE(kernel.instructions_counted) << name;
    EXPECT_EQ(found, expected);
  }
}

}  // namespace
}  // namespace gpuwork::test
