// The fixture of tests that need a GPU.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "reports/formats/load.hpp"
#include "reports/summary/summary.hpp"
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace gpuwork::test {

struct Measured {
  Outcome outcome;
  gpuwork::Run run;
  Summary summary;

  [[nodiscard]] std::int64_t kernels() const { return summary.devices.empty() ? 0 : summary.devices[0].kernel_count; }
  [[nodiscard]] std::int64_t unlinked() const {
    return std::count(run.timeline.operations.call.begin(), run.timeline.operations.call.end(), kNone);
  }
  /// Each launch has one unless a graph was being captured, or it was at a window's edge.
  [[nodiscard]] double kernels_per_launch() const {
    const Timeline& timeline = run.timeline;
    const auto launches = std::ranges::count_if(
        timeline.calls.name, [&](Index name) { return timeline.names[name].ends_with("LaunchKernel"); });
    return static_cast<double>(kernels()) / static_cast<double>(launches);
  }
  [[nodiscard]] CopyTotal copies(std::string_view kind) const {
    const auto found = summary.devices.at(0).copies.find(kind);
    return found == summary.devices[0].copies.end() ? CopyTotal{} : found->second;
  }
  [[nodiscard]] const BenchmarkSummary& row(std::string_view prefix) const {
    const auto found = std::find_if(summary.benchmarks.begin(), summary.benchmarks.end(),
                                    [&](const BenchmarkSummary& each) { return each.name.starts_with(prefix); });
    if (found == summary.benchmarks.end()) throw std::out_of_range("no row " + std::string(prefix));
    return *found;
  }
};

class GpuTest : public testing::Test {
 protected:
  void SetUp() override {
    static const bool has_gpu = run_shell(guest() + " probe").status == 0;
    if (!has_gpu) GTEST_SKIP() << "no GPU";
  }

  static std::string guest() { return shell_word(built_file("tests/guest")); }
  static std::string gpuwork() { return shell_word(built_file("bin/gpuwork")); }

  /// Runs `gpuwork COMMAND -o FILE ARGUMENTS` in a shell, after `prefix`, and reads the report.
  Measured measure(const std::string& command, const std::string& arguments, const std::string& prefix = "") {
    const std::filesystem::path report = folder / "run.json";
    std::filesystem::remove(report);
    Measured result{run_shell("export XDG_CACHE_HOME=" + shell_word(folder / "cache") + "; " + prefix + gpuwork() +
                              " " + command + " -q -o " + shell_word(report) + " " + arguments)};
    if (!std::filesystem::exists(report)) throw std::runtime_error("no report: " + result.outcome.err);
    EXPECT_FALSE(std::filesystem::exists(folder / "run.json.journal"));
    result.run = load_run(report);
    result.summary = summarize(result.run);
    return result;
  }

  TempDir folder;
};

}  // namespace gpuwork::test
