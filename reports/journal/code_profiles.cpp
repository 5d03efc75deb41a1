#include "reports/journal/code_profiles.hpp"

#include <algorithm>
#include <set>

#include "reports/journal/demangle.hpp"
#include "reports/model/table.hpp"

namespace gpuwork::journal {
namespace {

std::set<std::string_view> names_of_work(const Run& run) {
  std::set<std::string_view> names;
  for (const Index used : std::set(run.timeline.operations.work.begin(), run.timeline.operations.work.end())) {
    const Work& work = run.timeline.works[used];
    if (work.kind == WorkKind::kernel) names.insert(work.name);
  }
  for (const Benchmark& row : run.benchmarks) {
    for (const BenchmarkRepetition& repetition : row.repetitions) {
      for (const WorkTotal& total : repetition.work) names.insert(total.work.name);
    }
  }
  return names;
}

}  // namespace

void InstructionSums::add(const InstructionValue& record) {
  if (record.value <= 0 || record.offset < 0 || record.offset > INT32_MAX) return;
  Function& function = functions_[{std::string(record.function.view), record.module}];
  function.start = record.address;
  std::int64_t& sum = function.instructions[record.offset].values[std::string(record.name.view)];
  sum += std::min(record.value, kMostOfAnInstruction - sum);
}

std::vector<CodeProfile> InstructionSums::profiles(const LinesOfModules& lines) const {
  std::vector<CodeProfile> profiles;
  for (const auto& [key, function] : functions_) {
    CodeProfile& profile = profiles.emplace_back(CodeProfile{demangled(key.first), key.second});
    Interner<std::vector<Frame>> places(profile.places);
    const auto module = function.start > 0 ? lines.find(key.second) : lines.end();
    for (const auto& [offset, instruction] : function.instructions) {
      const std::vector<Frame> frames =
          module == lines.end() ? std::vector<Frame>{}
                                : module->second.frames_at(static_cast<std::uint64_t>(function.start) + offset);
      profile.instructions.push_back({offset, frames.empty() ? kNone : places(frames), instruction.values});
    }
  }
  return profiles;
}

void add_samples(Run& run, std::vector<CodeProfile> sampled) {
  const bool asked = run.settings.contains("source");
  if (!asked && sampled.empty()) return;
  const std::set<std::string_view> traced = names_of_work(run);
  // Sampling goes on between windows, and while a benchmark's set-up and the harness's own kernels run.
  if (has_windows(run) || !run.benchmarks.empty())
    std::erase_if(sampled, [&](const CodeProfile& code) { return !traced.contains(code.function); });
  run.sampled_code = std::move(sampled);
  if (has_windows(run) && !run.sampled_code.empty())
    run.warnings.emplace_back("--source: a kernel's samples include its launches outside the windows.");
  const auto explains = [](const std::string& warning) { return warning.starts_with("--source:"); };
  if (asked && run.sampled_code.empty() && !traced.empty() && std::ranges::none_of(run.warnings, explains)) {
    run.warnings.emplace_back("--source: no sample fell into a kernel; they must run for some microseconds in all.");
  }
}

}  // namespace gpuwork::journal
