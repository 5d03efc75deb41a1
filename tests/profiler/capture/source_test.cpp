// `--source` from end to end, on the stand-in for CUPTI and on cubins that nvcc makes.
#include <fmt/core.h>

#include <set>
#include <sstream>

#include "profiler/capture/cubin.hpp"
#include "profiler/counters/instruction_counter.hpp"
#include "reports/journal/gpu_lines.hpp"
#include "reports/summary/summary.hpp"
#include "tests/profiler/capture/recorded_guest.hpp"

namespace gpuwork::test {
namespace {

// Whichever kernel comes second in the line table shows how its callers' rows are counted.
constexpr const char* kKernelSource = R"(__device__ float halve(float x) {
  return __expf(x) * 0.5;
}
extern "C" __global__ void first(float* p) {
  p[threadIdx.x] += p[99];
  atomicAdd(p, halve(p[1]));
}
extern "C" __global__ void scale(float* p, double* q) {
  const float x = p[threadIdx.x];
  q[threadIdx.x] = q[1] * q[2] + q[3];
  p[x > 1 ? 2 : 3] = x * 0.999 + 0.1;
  atomicAdd(p, halve(x));
}
extern "C" __global__ void last(float* p) { p[0] = p[1] * 3 + __expf(p[2]) + (int)p[3]; }
)";

constexpr const char* kSubroutinesSource = R"(__device__ __noinline__ double own(double x) { return x * x + 3; }
extern "C" __global__ void scale(double* p) {
  p[0] = pow(p[1], 1.7) + pow(p[2], p[3]);
  p[4] = p[5] / p[6];
  p[7] = p[8] / p[9];
  p[10] = own(p[11]);
}
)";

std::vector<std::string> architectures() {
  std::istringstream listed(run_shell(GPUWORK_NVCC " --list-gpu-code").out);
  std::vector<std::string> names;
  for (std::string name; listed >> name;) {
    if (std::stoi(name.substr(3)) >= 75) names.push_back(name);
  }
  EXPECT_GE(names.size(), 8);
  return names;
}

class KernelSource : public RecordedGuest {
 protected:
  std::string compile(const std::string& flags, const char* source = kKernelSource) {
    write_file(folder / "k.cu", source);
    const Outcome outcome =
        run_shell(fmt::format("cd {} && " GPUWORK_NVCC " -cubin {} k.cu -o k.cubin", shell_word(folder.path()), flags));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return read_file(folder / "k.cubin");
  }

  gpuwork::Run sample(const std::string& flags, const std::string& steps = "scale", const std::string& variables = "") {
    const Outcome outcome = record(guest("cuda load_module " + steps), variables, "--source " + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return report();
  }

  static std::set<std::int64_t> lines_of(const std::vector<SourceLine>& lines) {
    std::set<std::int64_t> numbers;
    for (const SourceLine& line : lines) numbers.insert(line.where.line.value_or(0));
    return numbers;
  }
};

TEST_F(KernelSource, InliningIsFollowedInEveryFunctionOfACubin) {
  for (const char* flags : {"-lineinfo -arch=sm_75", "-lineinfo -arch=sm_90", "-lineinfo -arch=sm_120"}) {
    const std::string bytes = compile(flags);
    const capture::Cubin cubin(bytes);
    const capture::LineTable table = cubin.line_table();
    const journal::GpuLines lines(table.bytes);
    for (const auto& [kernel, call] : {std::pair("first", 6), {"scale", 12}}) {
      std::set<std::string> inlined;
      for (std::size_t offset = 0; offset < cubin.code_of(kernel).size(); offset += 16) {
        const std::vector<Frame> frames = lines.frames_at(table.starts.at(kernel) + offset);
        ASSERT_FALSE(frames.empty()) << flags;
        if (frames.size() == 1) continue;
        EXPECT_EQ(frames[0].line, call) << flags;
        inlined.insert(frames[1].library ? "library" : std::to_string(frames[1].line));
      }
      EXPECT_EQ(inlined, (std::set<std::string>{"2", "library"})) << flags << " " << kernel;
    }
  }
}

TEST_F(KernelSource, Fp64IsToldFromOtherInstructionsOnEveryArchitecture) {
  for (const std::string& name : architectures()) {
    const std::string bytes = compile("-arch=" + name);
    const auto kinds_in = [&](const char* kernel) {
      std::map<std::string, int> kinds;
      const std::string_view code = capture::Cubin(bytes).code_of(kernel);
      for (std::size_t offset = 0; offset < code.size(); offset += 16) {
        if (const char* kind = counters::fp64_kind(code.substr(offset))) ++kinds[kind];
      }
      return kinds;
    };
    EXPECT_EQ(kinds_in("scale"), (std::map<std::string, int>{{"fp64", 2}, {"fp64_conversions", 2}})) << name;
    EXPECT_TRUE(kinds_in("last").empty()) << name;
  }
}

TEST_F(KernelSource, TheCompilersSubroutinesBelongToTheLineThatCallsThemOnEveryArchitecture) {
  for (const std::string& name : architectures()) {
    const std::string bytes = compile("-lineinfo -arch=" + name, kSubroutinesSource);
    const capture::Cubin cubin(bytes);
    const capture::LineTable table = cubin.line_table();
    journal::GpuLines lines(table.bytes);
    for (const journal::SubroutineCall& call : table.calls) lines.add(call);
    std::map<std::int64_t, int> fp64_at_line;
    for (std::size_t offset = 0; offset < cubin.code_of("scale").size(); offset += 16) {
      const std::vector<Frame> frames = lines.frames_at(table.starts.at("scale") + offset);
      if (counters::fp64_kind(cubin.code_of("scale").substr(offset)) != nullptr)
        ++fp64_at_line[frames.empty() ? 0 : frames.front().line];
    }
    EXPECT_GT(fp64_at_line[3], 50) << name;
    EXPECT_GT(fp64_at_line[0], 5) << name;  // Two lines divide, so that subroutine is neither's.
    EXPECT_GT(fp64_at_line[1], 0) << name;
    EXPECT_EQ(fp64_at_line[7], 0) << name;
  }
}

TEST_F(KernelSource, ACubinThatIsCutOrDamagedGivesNoWrongMemory) {
  const std::string whole = compile("-lineinfo -arch=sm_90");
  std::size_t with_lines = 0;
  for (std::size_t at = 0; at < whole.size(); at += 7) {
    std::string bytes = whole;
    bytes[at] = '\xff';
    for (const std::string_view each : {std::string_view(bytes), std::string_view(whole).substr(0, at)}) {
      EXPECT_LE(capture::Cubin(each).code_of("scale").size(), each.size());
      with_lines += journal::GpuLines(capture::Cubin(each).line_table().bytes).frames_at(1ULL << 32U).size();
    }
  }
  EXPECT_GT(with_lines, 0);
}

TEST_F(KernelSource, EachSampleCountsOnceAtTheUsersLine) {
  compile("-lineinfo -arch=sm_90");
  const gpuwork::Run run = sample("");
  ASSERT_EQ(run.sampled_code.size(), 1);
  EXPECT_EQ(run.sampled_code[0].instructions.size(), 64);
  for (const Instruction& each : run.sampled_code[0].instructions)
    EXPECT_EQ(each.values, (decltype(each.values){{"wait", 2}}));
  const Summary summary = summarize(run);
  for (const int line : {2, 9, 10, 11, 12}) EXPECT_TRUE(lines_of(summary.source_lines).contains(line)) << line;
  for (const SourceLine& line : summary.source_lines) {
    EXPECT_TRUE(!line.where.line || line.where.file.ends_with("/k.cu")) << line.where.file;
    EXPECT_EQ(line.stall, "wait");
  }
}

TEST_F(KernelSource, WithoutLinesThereAreOffsetsAndAHint) {
  compile("-arch=sm_90");
  const Summary summary = summarize(sample(""));
  ASSERT_EQ(summary.source_lines.size(), 64);
  EXPECT_EQ(summary.source_lines[1].where, SourcePlace{.offset = 16});
  const Outcome shown = run_shell(shell_word(built_file("bin/gpuwork")) + " show " + shell_word(folder / "run.json"));
  EXPECT_NE(shown.out.find("-lineinfo"), std::string::npos) << shown.out;
  EXPECT_NE(shown.out.find("offset 0x10"), std::string::npos) << shown.out;
}

TEST_F(KernelSource, WithCountersEachKernelsInstructionsAreCountedInAThirdRun) {
  compile("-lineinfo -arch=sm_90");
  const gpuwork::Run run = sample("--counters", "scale scale scale add");
  ASSERT_EQ(run.counters.size(), 2);
  for (const KernelCounters& counted : run.counters) {
    ASSERT_EQ(counted.code.size(), 1) << counted.kernel;
    std::map<std::pair<std::string, std::int64_t>, std::int64_t> sums;
    for (const Instruction& each : counted.code[0].instructions) {
      EXPECT_EQ(each[instruction_count::kThreads], 32);
      for (const char* name : {instruction_count::kFp64, instruction_count::kFp64Conversions}) {
        if (each[name] > 0) sums[{name, place_in_source(counted.code[0], each, {}).line.value_or(0)}] += each[name];
      }
    }
    EXPECT_EQ(sums, (decltype(sums){{{"fp64", 10}, 1}, {{"fp64", 11}, 1}, {{"fp64_conversions", 11}, 2}}));
  }
  EXPECT_EQ(run.counters[1].launches, 2);
}

TEST_F(KernelSource, WhereSamplingIsForbiddenOneLineSaysSoAndTheRestWorks) {
  compile("-arch=sm_90");
  const gpuwork::Run run = sample("", "scale", "STAND_IN_FORBIDS_SAMPLES=1");
  EXPECT_TRUE(run.complete());
  EXPECT_EQ(run.timeline.operations.size(), 1);
  ASSERT_EQ(run.warnings.size(), 1);
  EXPECT_NE(run.warnings[0].find("NVreg_RestrictProfilingToAdminUsers"), std::string::npos) << run.warnings[0];
}

TEST_F(KernelSource, DroppedSamplesAreNamed) {
  compile("-arch=sm_90");
  EXPECT_EQ(sample("", "scale", "STAND_IN_DROPS_SAMPLES=1").warnings,
            std::vector<std::string>{"--source: CUPTI dropped some samples, so the lines' shares may be skewed."});
}

TEST_F(KernelSource, EachWindowIsTracedAndWhatLiesBetweenIsLeftOut) {
  compile("-arch=sm_90");
  const gpuwork::Run run = sample("--range part", "scale enter scale leave scale enter scale leave");
  EXPECT_EQ(run.warnings,
            std::vector<std::string>{"--source: a kernel's samples include its launches outside the windows."});
  EXPECT_EQ(run.timeline.operations.size(), 2);
  EXPECT_EQ(run.sampled_code.size(), 1);
  EXPECT_TRUE(sample("--range part", "scale enter add leave").sampled_code.empty());
}

}  // namespace
}  // namespace gpuwork::test
