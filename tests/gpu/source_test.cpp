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

TEST_F(Source, TracingThatIsSwitchedOnAndOffIsWholeAndSampled) {
  for (const auto& [command, flags] :
       {std::pair<const char*, std::string>{"bench",
                                            "--processes 1 --filter ^vec_add/ --set n=16Mi --tracing concurrent"},
        {"bench", "--processes 1 --filter ^vec_add/ --set n=16Mi --tracing serial"},
        {"record", "--duration 300ms --every 600ms -- " + guest() + " threads 1500"},
        {"record", "--profiler-api -- " + guest() + " marked"}}) {
    const Measured result = measure(command, "--source " + flags);
    if (result.outcome.err.find("PRIVILEGES") != std::string::npos) GTEST_SKIP() << result.outcome.err;
    EXPECT_TRUE(result.summary.complete) << flags << result.outcome.err;
    EXPECT_GT(result.kernels(), 0) << flags;
    if (!flags.ends_with("marked")) {
      EXPECT_FALSE(result.run.sampled_code.empty()) << flags << result.outcome.err;
    }
  }
}

}  // namespace
}  // namespace gpuwork::test
