#include <gtest/gtest.h>

#include "profiler/stacks/host_sampler.hpp"
#include "profiler/stacks/memory.hpp"
#include "reports/model/library_code.hpp"

namespace gpuwork::stacks {
namespace {

struct KeptRecords final : journal::Sink {
  void write(const journal::Record& record) override {
    if (const auto* sample = std::get_if<journal::HostSample>(&record))
      samples.push_back({sample->start.unix_ns / 1000, sample->duration_ns / 1000, sample->stack});
    warnings += std::holds_alternative<journal::Warning>(record) ? 1 : 0;
  }
  std::vector<std::array<std::int64_t, 3>> samples;  // Start and length in microseconds, and the stack.
  int warnings = 0;
};

class Sampling : public testing::Test {
 protected:
  void ticks(int count, StackId stack, std::uint64_t calls_each = 0) {
    for (int i = 0; i < count; ++i) {
      progress += 2 * calls_each;
      sampler.tick(now += HostSampler::kPeriodNs, progress, [&] { return ++looks, stack; });
    }
  }

  KeptRecords kept;
  HostSampler sampler{kept, 1};
  std::atomic<std::uint64_t> progress{0};
  Ns now = 0;
  int looks = 0;
};

TEST_F(Sampling, LeavesAThreadAloneThatLaunchesOrWaitsInACall) {
  ticks(10, 1, 1);
  ++progress;
  ticks(10, 1);
  EXPECT_EQ(looks, 0);
}

TEST_F(Sampling, JoinsEqualSamplesAndPutsEachChangeHalfway) {
  ticks(1, 0, 1);
  ticks(3, 7);
  ticks(2, 8);
  ticks(1, 0, 1);
  EXPECT_EQ(kept.samples, (decltype(kept.samples){{200, 1600, 7}, {1800, 800, 8}}));
}

TEST_F(Sampling, LooksLessOftenInALongStretchAndStillCoversIt) {
  ticks(25'000, 7);
  ticks(1, 0, 1);
  EXPECT_LT(looks, 400);
  std::int64_t covered = 0;
  for (const auto& sample : kept.samples) covered += sample[1];
  EXPECT_EQ(covered, 10'000'000);
}

TEST(StackTable, SaysOnceThatItIsFullAndKeepsWhatItHas) {
  KeptRecords kept;
  StackTable table(kept);
  const FrameId frame = table.frame(PythonPlace{"a.py", "f", 1});
  EXPECT_EQ(table.push(0, std::vector(StackTable::kMostStacks, frame)), StackTable::kMostStacks);
  EXPECT_EQ(table.push(StackTable::kMostStacks, {&frame, 1}), 0);
  EXPECT_EQ(table.frame(PythonPlace{"a.py", "f", 2}), 0);
  EXPECT_EQ(table.push(0, {&frame, 1}), 1);
  EXPECT_EQ(kept.warnings, 1);
}

TEST(CheckedMemory, ReadsAcrossPagesAndSurvivesAnAddressThatIsNotMapped) {
  const std::string text = std::string(10'000, 'a') + "b";
  CheckedMemory memory;
  EXPECT_EQ(memory.bytes(reinterpret_cast<Address>(text.data()), text.size()), text);
  EXPECT_FALSE(memory.failed());
  EXPECT_EQ(read(memory, 8), 0);
  EXPECT_TRUE(memory.failed());
}

TEST(LibraryCode, IsWhatIsInstalledOrGenerated) {
  for (const char* path :
       {"/home/a/.venv/lib/python3.12/site-packages/torch/optim/sgd.py", "/usr/lib/python3.10/logging/__init__.py",
        "<frozen runpy>", "<eval_with_key>.3", "/tmp/torchinductor_a/x7/cx7.py", "/usr/include/c++/12/thread",
        "/usr/local/cuda-13.0/include/cuda_runtime.h", "/tmp/tmpxft_1-6_a.cudafe1.stub.c",
        "/opt/conda/lib/libcublas.so.13", "/usr/lib/x86_64-linux-gnu/libc.so.6"}) {
    EXPECT_TRUE(is_library_file(path)) << path;
  }
  for (const char* path :
       {"train.py", "/home/a/project/lib/model.py", "/usr/src/app/train.py", "/home/a/lib/python3_utils/a.py",
        "<string>", "<ipython-input-3-abc>", "/tmp/ipykernel_7/123.py", "/home/a/solver/include/grid.cuh",
        "/home/a/rl/envs/atari/wrappers.py", "/home/a/solver/build/libsolver.so"}) {
    EXPECT_FALSE(is_library_file(path)) << path;
  }
}

}  // namespace
}  // namespace gpuwork::stacks
